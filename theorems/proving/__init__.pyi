from .budget import DEFAULT_BUDGET as DEFAULT_BUDGET
from .decision import prove as prove
from .records import Proof as Proof
from .records import ProofStep as ProofStep
