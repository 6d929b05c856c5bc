libdimscope_a_SOURCES += \
	src/math/blas.c \
	src/method/fit_options.c
