lensref_module(graph PUBLIC lensref_frame)
