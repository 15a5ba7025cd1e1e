"""Writes tests/data/vision.npz: a photograph, and what scikit-image and OpenCV find in it.

Run it where those two are installed; the tests need neither. The photograph is scikit-image's
`camera` (Lav Varshney, CC0), at a quarter of its size.
"""

from pathlib import Path

import cv2
import numpy as np
from skimage import data, feature, filters, measure

photo = cv2.resize(data.camera(), (128, 128), interpolation=cv2.INTER_AREA)[4:116]
floats = photo.astype("f8")
fast = cv2.FastFeatureDetector_create(20, nonmaxSuppression=False).detect(photo)
sift = cv2.SIFT_create(enable_precise_upscale=True).detect(photo)
np.savez_compressed(
    Path(__file__).resolve().parents[1] / "data" / "vision.npz",
    photo=photo,
    canny=feature.canny(floats, 1.5, 30, 90, mode="nearest"),
    otsu=filters.threshold_otsu(floats),
    moments=measure.moments(floats, 2),
    fast=np.int16([point.pt[::-1] for point in fast]),
    harris=np.int16(feature.corner_peaks(feature.corner_harris(floats, k=0.04), num_peaks=30)),
    sift=np.float32([(*point.pt[::-1], point.response, point.angle, point.size) for point in sift]),
)
