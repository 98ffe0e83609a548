"""Finds the scale of scores at which the winning polarity's probability predicts whether it is right."""

import numpy as np
from scipy.optimize import minimize

from models.arrays import Floats, Ints, softmax


def calibrated_sharpness(scores: Floats, truth: Ints) -> float:
    is_right = scores.argmax(axis=1) == truth

    def loss(sharpness: np.ndarray) -> float:
        confidence = softmax(scores * np.float32(sharpness[0])).max(axis=1).astype(float)
        return float(-np.log(np.where(is_right, confidence, 1 - confidence) + 1e-9).mean())

    return float(minimize(loss, [1.5], bounds=[(0.3, 4)], method="Powell").x[0])
