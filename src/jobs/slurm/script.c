/* The batch script: what it asks for, and which task runs where. */
#include "jobs/slurm/slurm.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Slurm's default MaxArraySize allows indices up to 1,000. */
enum { MOST_ELEMENTS = 1000, SPARE_MINUTES = 10, SPARE_MEBIBYTES = 256 };
/* Estimates are good to a factor of two on this host, and a node may be slower. */
static const double TIME_MARGIN = 4, MEMORY_MARGIN = 1.5;

/* sbatch refuses --mem beside --mem-per-cpu or --mem-per-gpu, and some clusters allow only those. */
static bool names_memory(const ds_slurm_setup *setup)
{
    for (size_t i = 0; i < setup->option_count; i++)
        if (strstr(setup->options[i], "--mem-per-"))
            return true;
    return false;
}

/* Element e of the array runs the tasks e, e + elements, and so on. */
static double longest_element_seconds(const ds_compute_plan *plan, size_t elements)
{
    double longest = 0;

    for (size_t element = 0; element < elements; element++) {
        double seconds = 0;
        for (size_t i = element; i < plan->count; i += elements)
            seconds += plan->work[i].most_seconds;
        longest = fmax(longest, seconds);
    }
    return longest;
}

static double largest_task_bytes(const ds_compute_plan *plan)
{
    double largest = 0;

    for (size_t i = 0; i < plan->count; i++) {
        const ds_model_work *work = &plan->work[i];
        double working = MEMORY_MARGIN * (double)ds_cost_estimate(&work->workload).peak_bytes;

        /* The features are mapped, and some clusters count that. */
        largest = fmax(largest, working + (double)work->model->input->values.size);
    }
    return largest;
}

static void add_requests(const ds_compute_plan *plan, const ds_slurm_setup *setup, size_t elements,
                         ds_buffer *script)
{
    double minutes = ceil(TIME_MARGIN * longest_element_seconds(plan, elements) / 60) + SPARE_MINUTES;
    double mebibytes = ceil(largest_task_bytes(plan) / (1 << 20)) + SPARE_MEBIBYTES;

    ds_buffer_text(script, "#SBATCH --job-name=dimscope\n#SBATCH --nodes=1\n#SBATCH --ntasks=1\n");
    ds_buffer_format(script, "#SBATCH --array=0-%zu\n", elements - 1);
    ds_buffer_format(script, "#SBATCH --cpus-per-task=%zu\n", plan->work[0].workload.threads);
    ds_buffer_format(script, "#SBATCH --time=%.0f\n", minutes);
    if (!names_memory(setup))
        ds_buffer_format(script, "#SBATCH --mem=%.0fM\n", mebibytes);

    /* The script opens its own log, since Slurm would expand a % in the folder's name. */
    ds_buffer_text(script, "#SBATCH --propagate=NONE\n#SBATCH --output=/dev/null\n");
}

static bool add_option(const char *option, ds_buffer *script, ds_error *err)
{
    /* A line end would turn the rest of an option into a command. */
    for (const char *at = option; *at; at++)
        if ((unsigned char)*at < ' ')
            return ds_fail_usage(err, "an option for sbatch must be one line of text, not '%s'", option);
    if (*option != '-')
        return ds_fail_usage(err, "--sbatch takes an option such as --qos=long, not '%s'", option);

    ds_buffer_format(script, "#SBATCH %s\n", option);
    return true;
}

static void add_choice_of_tasks(const ds_compute_plan *plan, size_t elements, ds_buffer *script)
{
    ds_buffer_text(script, "\ncase $SLURM_ARRAY_TASK_ID in\n");

    for (size_t element = 0; element < elements; element++) {
        ds_buffer_format(script, "%zu) set --", element);
        for (size_t i = element; i < plan->count; i += elements)
            ds_buffer_format(script, " %" PRIu64, ds_task_id(&plan->work[i]));

        bool has_more = element + elements < plan->count;
        ds_buffer_format(script, " ;; # %s%s\n", plan->work[element].model->name,
                         has_more ? " and more" : "");
    }

    ds_buffer_text(script, "esac\n");
}

static void add_command(const ds_slurm_setup *setup, ds_buffer *script)
{
    ds_buffer_text(script, "folder=");
    ds_text_shell_word(script, setup->folder);

    /* Slurm hands on the environment, and a node's CPU may lack the kernel that was chosen for this host. */
    ds_buffer_text(script, "\nunset OPENBLAS_CORETYPE\n");

    ds_buffer_text(script, "exec ");
    ds_text_shell_word(script, setup->program);
    ds_buffer_text(script, " jobs task \"$folder\" \"$@\" \\\n"
                           "    >>\"$folder/${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log\" 2>&1\n");
}

bool ds_slurm_script(const ds_compute_plan *plan, const ds_slurm_setup *setup, ds_buffer *script,
                     ds_error *err)
{
    size_t elements = DS_MIN(plan->count, (size_t)MOST_ELEMENTS);

    ds_buffer_text(script, "#!/bin/sh\n");
    add_requests(plan, setup, elements, script);
    for (size_t i = 0; i < setup->option_count; i++)
        if (!add_option(setup->options[i], script, err))
            return false;

    add_choice_of_tasks(plan, elements, script);
    add_command(setup, script);
    return ds_buffer_check(script, err);
}
