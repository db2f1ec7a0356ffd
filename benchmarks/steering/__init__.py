"""Whether steering moves a model's own writing towards the centre."""
