"""Which noun each adjective and verb speaks of, by rules that all languages share."""

import numpy as np

from models.arrays import Ints
from models.compilation import compiled, compiled_part
from models.grammar.syntax import Kind, Syntax
from models.languages import Role
from models.parsing.parse import Pos

_LONGEST_LIST = 6
_ANTECEDENT_REACH = 25


@compiled
def attach_to_nouns(syntax: Syntax) -> None:
    """Fill in `syntax.described`."""
    pos, roles, heads, kinds, nameable = syntax.pos, syntax.roles, syntax.heads, syntax.kinds, syntax.nameable
    # The top of each chain of modifiers, remembered so that a long list of adjectives is climbed once.
    leaders = np.arange(len(pos))
    for token in range(len(pos)):
        if not (pos[token] in (Pos.ADJ.value, Pos.VERB.value) or kinds[token] & Kind.LUKEWARM):
            continue
        word = token
        while _leans_on_its_head(pos[word], roles[word], pos[heads[word]], roles[heads[word]], syntax.subjects[word]):
            word = leaders[heads[word]]
        leaders[token] = word
        noun = _described(syntax, word)
        if noun >= 0 and kinds[noun] & Kind.CONTAINERS and syntax.obliques[noun] >= 0:
            noun = syntax.obliques[noun]
        if noun >= 0 and noun != token and nameable[noun]:
            syntax.described[token] = noun


@compiled_part
def _leans_on_its_head(pos: int, role: int, head_pos: int, head_role: int, subject: int) -> bool:
    """As in "hot and *fresh*", "*perfectly* cooked" or "*very* good": it speaks of whatever its head does."""
    if subject >= 0 or pos <= Pos.PROPN:
        return False
    if role == Role.ADVERB:
        return head_pos in (Pos.ADJ.value, Pos.VERB.value, Pos.ADV.value)
    modifier = head_pos == Pos.ADJ or head_role == Role.ATTRIBUTE
    return modifier and role in (Role.CONJUNCT.value, Role.ATTRIBUTE.value, Role.APPOSITION.value)


@compiled_part
def _described(syntax: Syntax, word: int) -> int:
    pos, roles, heads, nameable = syntax.pos, syntax.roles, syntax.heads, syntax.nameable
    head, role = heads[word], roles[word]
    is_noun = pos[word] in (Pos.NOUN.value, Pos.PROPN.value)

    # "a *warm* room", and "the patio is a *lovely* spot", which is about the patio
    modifies = role in (Role.ATTRIBUTE.value, Role.COMPOUND.value) or (pos[word] == Pos.ADJ and role != Role.PREDICATE)
    nominal = pos[head] in (Pos.NOUN.value, Pos.PROPN.value, Pos.SYM.value)  # the parser takes an emoji for a noun
    if modifies and head != word and syntax.subjects[word] < 0 and nominal:
        while roles[head] == Role.COMPOUND:
            head = heads[head]
        if roles[head] == Role.PREDICATE or syntax.subjects[head] >= 0:
            subject = _subject(syntax, head)
            if subject >= 0 and nameable[subject]:
                return subject
        return int(head if nameable[head] or syntax.kinds[head] & Kind.CONTAINERS else -1)

    # "found the soup *bland*"
    if pos[word] == Pos.ADJ and role in (Role.PREDICATE.value, Role.COMPLEMENT.value) and syntax.objects[head] >= 0:
        return int(syntax.objects[head])

    # "the soup was *cold*", "the battery *died*", "the lamp is *standard*"
    subject = _subject(syntax, word)
    if subject >= 0 and nameable[subject]:
        return subject
    if subject >= 0 and syntax.obliques[subject] >= 0:  # "most of the staff", "everything on the menu"
        return int(syntax.obliques[subject])

    # "we *loved* the soup", "I *enjoy* using the pen", "*happy* with the fit"
    verb = syntax.complements[word] if syntax.objects[word] < 0 and syntax.complements[word] >= 0 else word
    acted_on = syntax.objects[verb]
    if acted_on >= 0 and nameable[acted_on]:
        return int(acted_on)
    about_a_thing = subject >= 0 and not (syntax.kinds[subject] & (Kind.SPEAKERS | Kind.VAGUE_NOUNS))
    if acted_on < 0 and syntax.obliques[word] >= 0 and (is_noun or not about_a_thing):
        return int(syntax.obliques[word])

    # "had the soup and it was *cold*"
    pronoun = acted_on if acted_on >= 0 else subject
    return _antecedent(syntax, pronoun) if pronoun >= 0 and syntax.kinds[pronoun] & Kind.ANAPHORS else -1


@compiled_part
def _subject(syntax: Syntax, word: int) -> int:
    """The word's own subject, or the one that it shares with the word that it hangs on."""
    roles, heads, subjects = syntax.roles, syntax.heads, syntax.subjects
    for _ in range(_LONGEST_LIST):
        subject, role = subjects[word], roles[word]
        if role == Role.RELATIVE and (subject < 0 or syntax.kinds[subject] & Kind.RELATIVES):
            return int(heads[word])
        if subject >= 0:
            return int(subject)
        if role not in (Role.CONJUNCT.value, Role.PREDICATE.value, Role.COMPLEMENT.value, Role.ADVERB.value):
            break
        word = heads[word]
    return -1


@compiled_part
def _antecedent(syntax: Syntax, pronoun: int) -> int:
    roles, sentences, nameable = syntax.roles, syntax.sentences, syntax.nameable
    for token in range(pronoun - 1, max(pronoun - _ANTECEDENT_REACH, -1), -1):
        if sentences[token] != sentences[pronoun]:
            break
        if nameable[token] and (
            roles[token] in (Role.SUBJECT.value, Role.OBJECT.value) or syntax.heads[token] == token
        ):
            return token
    return -1


def with_listed_nouns(syntax: Syntax, speakers: Ints) -> tuple[Ints, Ints]:
    """Pairs of (noun, speaking word) by noun, in which "great food and wine" speaks of the wine as well."""
    nouns, words = _pairs(syntax, speakers)
    order = np.argsort(nouns, kind="stable")
    return nouns[order], words[order]


@compiled
def _pairs(syntax: Syntax, speakers: Ints) -> tuple[Ints, Ints]:
    described, conjuncts, nameable, subjects = syntax.described, syntax.conjuncts, syntax.nameable, syntax.subjects
    has_own = np.zeros(len(described), np.bool_)
    for word in speakers:
        if described[word] >= 0:
            has_own[described[word]] = True
    nouns, words = np.empty((2, len(speakers) * _LONGEST_LIST), np.int32)
    found = 0
    for word in speakers:
        noun = described[word]
        for place in range(_LONGEST_LIST):
            if noun < 0 or not nameable[noun] or (place and subjects[noun] >= 0):
                break
            if place and has_own[noun] and syntax.heads[word] == described[word]:
                break  # "great food and rude staff"
            nouns[found], words[found] = noun, word
            found, noun = found + 1, conjuncts[noun]
    return nouns[:found], words[:found]
