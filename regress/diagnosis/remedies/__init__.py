"""Changes to the Spec that answer a finding. Each has been fitted before it is offered."""
