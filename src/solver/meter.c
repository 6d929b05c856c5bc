#include "solver/meter.h"

/* Beyond this share the end of the bar is approached, and never reached. */
static const double LINEAR_SHARE = 0.75;

bool ds_meter_spend(ds_meter *meter, double work, ds_error *err)
{
    if (!meter)
        return true;

    meter->done += work;
    double share = meter->done / meter->expected;
    if (share > LINEAR_SHARE) {
        double rest = 1 - LINEAR_SHARE;
        share = 1 - rest * rest / (share - LINEAR_SHARE + rest);
    }

    return ds_progress_report(meter->progress, share, err, "%s", meter->activity);
}

void ds_meter_expect(ds_meter *meter, double work)
{
    if (!meter)
        return;

    double share = meter->done / meter->expected;
    if (share >= LINEAR_SHARE)
        return;

    meter->expected = work / (1 - share);
    meter->done = share * meter->expected;
}
