"""Pictures that carry their own number, as a row of black and white squares."""

import av
import cv2
import numpy as np

BITS = 16


def number(picture, value):
    side = picture.shape[1] // (2 * BITS)
    for bit in range(BITS):
        picture[:side, bit * side : (bit + 1) * side] = 235 if value >> bit & 1 else 20
    return picture


def number_of(picture):
    side = picture.shape[1] // (2 * BITS)
    cells = cv2.resize(picture[:side, : BITS * side], (BITS, 1), interpolation=cv2.INTER_AREA)
    return sum(1 << bit for bit, cell in enumerate(cells[0]) if np.mean(cell) > 128)


def decode_in_order(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
