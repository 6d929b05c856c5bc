"""Fits a matrix with gaps by pysrf, in a Python that has it: MATRIX.npy RANK W.npy."""

import sys

import numpy as np
from pysrf import SRF

if __name__ == "__main__":
    matrix, rank, output = sys.argv[1:]
    model = SRF(int(rank), max_outer=200, max_inner=30, tol=1e-4, random_state=0)
    np.save(output, model.fit_transform(np.load(matrix)))
