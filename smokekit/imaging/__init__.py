"""The one imaging model, which the simulated rig, the meter's training and `synth` share."""
