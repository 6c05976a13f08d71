"""The Model page: pickers that edit the Spec, and panels that show the fit."""
