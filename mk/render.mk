libdimscope_a_SOURCES += \
	src/cli/request.c \
	src/export/figures.c \
	src/export/files.c \
	src/export/methods.c \
	src/export/montage.c \
	src/export/page.c \
	src/export/page.h \
	src/export/panels.c \
	src/export/report.c \
	src/export/stamp.c \
	src/export/tile.c \
	src/render/base64.c \
	src/render/canvas.c \
	src/render/cell_chart.c \
	src/render/cell_frame.c \
	src/render/cell_marks.h \
	src/render/cell_picture.c \
	src/render/cell_points.c \
	src/render/cell_shapes.c \
	src/render/cells.c \
	src/render/figure.c \
	src/render/figure_marks.c \
	src/render/figure_marks.h \
	src/render/font.c \
	src/render/line.c \
	src/render/line.h \
	src/render/palette.c \
	src/render/protocol.c \
	src/render/sixel.c \
	src/table/axis.c \
	src/table/plot.c \
	src/table/plot_build.h \
	src/table/plot_marks.c \
	src/table/plot_read.c \
	src/table/plot_samples.c \
	src/table/stats.c
dimscope_SOURCES += \
	src/cli/front/export.c \
	src/cli/front/export.h \
	src/cli/front/export_figure.c \
	src/cli/front/export_grid.c \
	src/cli/front/export_report.c \
	src/cli/front/export_source.c \
	src/cli/front/export_table.c
UNIT_TESTS += tests/unit/test_chart
