"""Every operator, once: spellings, shape rule, value and tangent."""
