dimscope_SOURCES += \
	src/cli/front/explore.c \
	src/tui/action.c \
	src/tui/action.h \
	src/tui/actions.def \
	src/tui/app.c \
	src/tui/app.h \
	src/tui/child.c \
	src/tui/child.h \
	src/tui/complete.c \
	src/tui/draw.c \
	src/tui/export.c \
	src/tui/frame.c \
	src/tui/history.c \
	src/tui/line.c \
	src/tui/navigate.c \
	src/tui/pane/chart.c \
	src/tui/pane/choice.c \
	src/tui/pane/gallery.c \
	src/tui/pane/list.c \
	src/tui/pane/list_draw.c \
	src/tui/pane/pane.c \
	src/tui/pane/pane.h \
	src/tui/pane/text.c \
	src/tui/perform.c \
	src/tui/prompt.c \
	src/tui/prompt.h \
	src/tui/refit.c \
	src/tui/refresh.c \
	src/tui/settings.c \
	src/tui/settings.h \
	src/tui/subject.c \
	src/tui/subject.h \
	src/tui/term/detect.c \
	src/tui/term/input.c \
	src/tui/term/pictures.c \
	src/tui/term/pictures.h \
	src/tui/term/signals.c \
	src/tui/term/terminal.c \
	src/tui/term/terminal.h \
	src/tui/view/analyses.c \
	src/tui/view/behind.c \
	src/tui/view/concept.c \
	src/tui/view/derived.c \
	src/tui/view/dimension.c \
	src/tui/view/dimensions.c \
	src/tui/view/find.c \
	src/tui/view/form.c \
	src/tui/view/form.h \
	src/tui/view/help.c \
	src/tui/view/jobs.c \
	src/tui/view/layout.c \
	src/tui/view/models.c \
	src/tui/view/overview.c \
	src/tui/view/parts.c \
	src/tui/view/rating.c \
	src/tui/view/recompute.c \
	src/tui/view/result.c \
	src/tui/view/view.c \
	src/tui/view/view.h \
	src/tui/work.c

EXTRA_DIST += man/dimscope-keys.7.in man/make-keys-page.sh
CLEANFILES += man/dimscope-keys.7
nodist_man7_MANS = man/dimscope-keys.7
man/dimscope-keys.7: man/dimscope-keys.7.in man/make-keys-page.sh src/tui/actions.def
	$(AM_V_GEN)$(MKDIR_P) man && \
		$(srcdir)/man/make-keys-page.sh $(srcdir)/src/tui/actions.def $(srcdir)/man/dimscope-keys.7.in >$@.new && mv $@.new $@
