"""Each change of state in the Wizard scheme."""
