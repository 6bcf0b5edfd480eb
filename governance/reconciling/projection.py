from governance.provenance.projection import registers
from governance.reconciling.acts import COMPUTED, DESCRIBED, Computed, Described

registers(DESCRIBED, Described, lambda act: act.figure)
registers(COMPUTED, Computed, lambda act: act.figure)
