lensref_module(passes PUBLIC lensref_graph)

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS *.hlsl *.hlsli)
lensref_embed(lensref_passes PassShaders ${shaders})
