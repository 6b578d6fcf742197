from .linear import LeastSquares as LeastSquares
from .linear import least_squares as least_squares
from .logistic import LogisticFit as LogisticFit
from .logistic import logistic_mle as logistic_mle
