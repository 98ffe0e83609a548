"""Finds the scale of scores at which the winning polarity's probability predicts whether it is right."""

import numpy as np
from scipy.optimize import minimize

from models.arrays import Floats, Ints, softmax
from models.sentiment.polarity import POSITIVE


def calibrated_sharpness(scores: Floats, truth: Ints, *, noisy: bool = False) -> float:
    """Stars are `noisy`: a true complaint may stand in a glowing review. How often, on each side, is fitted too."""
    predicted = scores.argmax(axis=1)
    side = (predicted == POSITIVE).astype(int)

    def loss(unknowns: np.ndarray) -> float:
        sharpness, noise = np.float32(unknowns[0]), unknowns[1:]
        confidence = softmax(scores * sharpness).max(axis=1).astype(float)
        agreement = confidence * (1 - noise[side]) + (1 - confidence) * noise[1 - side]
        return float(-np.log(np.where(predicted == truth, agreement, 1 - agreement) + 1e-9).mean())

    most_noise = 0.5 if noisy else 0
    fitted = minimize(loss, [1.5, 0, 0], bounds=[(0.3, 4), (0, most_noise), (0, most_noise)], method="Powell")
    return float(fitted.x[0])
