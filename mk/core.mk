libdimscope_a_SOURCES += \
	src/base/buffer.c \
	src/base/error.c \
	src/base/file.c \
	src/base/hash.c \
	src/base/machine.c \
	src/base/memory.c \
	src/base/pool.c \
	src/base/progress.c \
	src/base/random.c \
	src/base/text.c \
	src/cli/call.c \
	src/cli/frame.h \
	src/cli/help.c \
	src/cli/parse.c \
	src/cli/parts.c \
	src/cli/reporter.c \
	src/cli/run.c \
	src/pipeline/embedding.c \
	src/store/blob.c \
	src/store/codec.c \
	src/store/entry.c \
	src/store/environment.h \
	src/store/fit.c \
	src/store/images.c \
	src/store/job.c \
	src/store/lock.c \
	src/store/match.c \
	src/store/model.c \
	src/store/record.c \
	src/store/store.c \
	src/store/transaction.c \
	src/store/types.c \
	src/study/address.c \
	src/study/columns.h \
	src/study/dim_tables.c \
	src/study/image_tables.c \
	src/study/job_table.c \
	src/study/match_tables.c \
	src/study/model_tables.c \
	src/study/study.c
dimscope_SOURCES += \
	src/cli/front/jobs.c \
	src/cli/front/list.c \
	src/cli/front/main.c
dimscope_worker_SOURCES += \
	src/cli/worker/job.c \
	src/cli/worker/job.h \
	src/cli/worker/jobs_cancel.c \
	src/cli/worker/main.c
libdimscope_a_SOURCES += src/pipeline/compute/compute.h
libdimscope_a_SOURCES += src/pipeline/compute/fitting.c
libdimscope_a_SOURCES += src/pipeline/compute/model_work.c
libdimscope_a_SOURCES += src/pipeline/compute/plan.c
libdimscope_a_SOURCES += src/pipeline/compute/recording_model.c
libdimscope_a_SOURCES += src/pipeline/compute/run.c
dimscope_worker_SOURCES += src/cli/worker/compute.c
libdimscope_a_SOURCES += src/store/survey.c
libdimscope_a_SOURCES += src/store/survey.h
libdimscope_a_SOURCES += src/store/check.c
libdimscope_a_SOURCES += src/store/compact.c
libdimscope_a_SOURCES += src/pipeline/repair.c
libdimscope_a_SOURCES += src/study/info.c
dimscope_SOURCES += src/cli/front/info.c
dimscope_worker_SOURCES += src/cli/worker/check.c
dimscope_worker_SOURCES += src/cli/worker/compact.c
dimscope_worker_SOURCES += src/cli/worker/rename.c
dimscope_worker_SOURCES += src/cli/worker/remove.c
UNIT_TESTS += tests/unit/test_base tests/unit/test_store
libdimscope_a_SOURCES += src/pipeline/slurm/arrivals.c
libdimscope_a_SOURCES += src/pipeline/slurm/client.c
libdimscope_a_SOURCES += src/pipeline/slurm/files.c
libdimscope_a_SOURCES += src/pipeline/slurm/files.h
libdimscope_a_SOURCES += src/pipeline/slurm/script.c
libdimscope_a_SOURCES += src/pipeline/slurm/task.c
dimscope_worker_SOURCES += src/cli/worker/compute_slurm.c
dimscope_worker_SOURCES += src/cli/worker/compute_slurm.h
dimscope_worker_SOURCES += src/cli/worker/jobs_slurm.c
