project('shapes', 'c')
assert(meson.get_compiler('c').has_function('printf'), 'a probe failed')
shape = shared_library('shape', 'shape.c', version: '1.2.3')
executable('app', 'app.c', link_with: shape)
