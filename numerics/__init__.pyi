from .arrays import InputError as InputError
from .bilinear import schmidt as schmidt
from .estimators import least_squares as least_squares
from .estimators import logistic_mle as logistic_mle
from .greedy import wcga as wcga
from .regression import lipschitz_least_squares as lipschitz_least_squares
