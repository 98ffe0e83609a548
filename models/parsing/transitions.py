"""The greedy arc-eager loop that spaCy's parser weights were trained for, compiled."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.compilation import compiled, compiled_part

SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
MOVES = "SDLRB"  # the first letter of each in spaCy's move names


class Scorer(NamedTuple):
    absent: Floats  # slot, piece × unit: what an empty slot adds
    hidden_bias: Floats
    output: Floats  # unit, action
    output_bias: Floats
    moves: Ints  # by action


@compiled_part
def _best_action(scorer: Scorer, slots: Floats, context: Ints, allowed: Ints, hidden: Floats, scores: Floats) -> int:
    b0, b1, s0, s1, s2, b0l, s0l, s0r = context  # buffer, stack, and their last left and right children
    for unit in range(len(hidden)):
        total = scorer.hidden_bias[unit] + slots[b0, 0, unit] + slots[b1, 1, unit] + slots[s0, 2, unit]
        total = total + slots[s1, 3, unit] + slots[s2, 4, unit] + slots[b0l, 5, unit] + slots[s0l, 6, unit]
        hidden[unit] = total + slots[s0r, 7, unit]
    units = len(scorer.output)
    for action in range(len(scores)):
        scores[action] = scorer.output_bias[action]
    for unit in range(0, units, 4):  # four at once, so that each score is loaded and stored a quarter as often
        a = max(hidden[unit], hidden[units + unit])
        b = max(hidden[unit + 1], hidden[units + unit + 1])
        c = max(hidden[unit + 2], hidden[units + unit + 2])
        d = max(hidden[unit + 3], hidden[units + unit + 3])
        output = scorer.output
        for action in range(len(scores)):
            scores[action] += (
                a * output[unit, action]
                + b * output[unit + 1, action]
                + c * output[unit + 2, action]
                + d * output[unit + 3, action]
            )
    best, best_score = -1, np.float32(-np.inf)
    for action in range(len(scorer.moves)):
        if scores[action] > best_score and allowed[scorer.moves[action]]:
            best, best_score = action, scores[action]
    return best


@compiled
def attach(scorer: Scorer, slots: Floats, firsts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Parse rows first..stop of each paragraph. Gives each row's head, and the action that attached it (-1: a root)."""
    size = len(slots)
    heads, actions = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    last_left, last_right = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    earlier_right = np.full(size, -1, np.int32)  # the head's last right child before this one
    opens, sent_back = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    stack, buffer = np.empty(size, np.int32), np.empty(size, np.int32)  # the buffer's front is its end
    context, allowed = np.empty(8, np.int32), np.empty(5, np.int32)
    hidden, scores = np.empty_like(scorer.hidden_bias), np.empty_like(scorer.output_bias)

    for paragraph in range(len(firsts)):
        depth, waiting = 0, stops[paragraph] - firsts[paragraph]
        for i in range(waiting):
            buffer[i] = stops[paragraph] - 1 - i
        while depth or waiting:
            for i in range(2):
                context[i] = buffer[waiting - 1 - i] if waiting > i else -1
            for i in range(3):
                context[2 + i] = stack[depth - 1 - i] if depth > i else -1
            front, second, top = context[0], context[1], context[2]
            context[5] = last_left[front] if waiting else -1
            context[6] = last_left[top] if depth else -1
            context[7] = last_right[top] if depth else -1

            joinable = depth > 0 and waiting > 0 and not opens[front]
            allowed[SHIFT] = depth == 0 or (joinable and waiting > 1 and not sent_back[front])
            allowed[REDUCE] = depth > 0
            allowed[LEFT] = allowed[RIGHT] = joinable
            allowed[BREAK] = waiting > 1 and second == front + 1 and not opens[second]
            if joinable or allowed[BREAK]:
                action = _best_action(scorer, slots, context, allowed, hidden, scores)
                move = scorer.moves[action]
            else:
                action, move = -1, REDUCE if depth else SHIFT

            if move == BREAK:
                opens[second] = True
            elif move in (SHIFT, RIGHT):
                if move == RIGHT:
                    heads[front], actions[front] = top, action
                    earlier_right[front], last_right[top] = last_right[top], front
                stack[depth] = front
                depth, waiting = depth + 1, waiting - 1
            else:
                depth -= 1
                if move == LEFT:
                    if heads[top] >= 0:
                        last_right[heads[top]] = earlier_right[top]
                    heads[top], actions[top] = front, action
                    last_left[front], sent_back[front] = top, False
                elif heads[top] < 0 and depth:
                    buffer[waiting], sent_back[top] = top, True
                    waiting += 1
    return heads, actions


@compiled
def lower_lifted_arcs(heads: Ints, labels: Ints, true_head_labels: Ints, first: int, stop: int) -> None:
    """Crossing arcs are learned as arcs to an ancestor. Give each to the nearest descendant with the right label."""
    for token in range(first, stop):
        if true_head_labels[token] < 0:
            continue
        ancestor, nearest = heads[token], stop
        for candidate in range(first, stop):
            if labels[candidate] == true_head_labels[token]:
                above, depth = candidate, 0
                while above != ancestor and above != token and above >= 0:
                    above, depth = heads[above], depth + 1
                if above == ancestor and 0 < depth < nearest:
                    heads[token], nearest = candidate, depth
