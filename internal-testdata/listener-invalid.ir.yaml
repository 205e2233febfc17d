default/edge: {}
