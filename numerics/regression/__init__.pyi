from .cascade import cascade_least_squares as cascade_least_squares
from .ellipsoid import EllipsoidFit as EllipsoidFit
from .ellipsoid import ellipsoid_least_squares as ellipsoid_least_squares
from .lipschitz import lipschitz_least_squares as lipschitz_least_squares
from .samples import Fit as Fit
