from .oracle import Pursuit as Pursuit
from .oracle import pursue as pursue
