"""The dimension of 1,797 handwritten digits of 8 x 8 pixels, overall and at each image."""

import warnings

import numpy as np
from sklearn.datasets import load_digits

import intdim

warnings.simplefilter("ignore", intdim.IntdimWarning)  # printing a result shows its findings

images, digits = load_digits(return_X_y=True)
print("In how many independent ways do handwritten digits of 64 pixels vary?")
print(intdim.estimate(images))

local = intdim.estimate_local(images).dimension
print("\nThe median dimension around the images of each digit:")
for digit in range(10):
    print(f"  {digit}: {np.median(local[digits == digit]):.1f}")
