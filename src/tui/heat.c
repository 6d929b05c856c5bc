/* The key that lays heat maps over top pictures. */
#include "study/heat.h"

#include "jobs/kinds/heat.h"
#include "tui/submit.h"

bool ui_toggle_heat(ui_app *app, ds_error *err)
{
    if (app->pictures.with_heat) {
        app->pictures.with_heat = false;
        ui_say(app, UI_PLAIN, "heat maps: off");
        return true;
    }

    ds_address address;
    if (!ui_need_address(app, false, &address, err))
        return false;

    if (ds_model_has_heat(app->study, address.model)) {
        ui_say(app, UI_PLAIN, "heat maps: " DS_HEAT_LEGEND ", and purple does not");
    } else {
        ds_job_request request = ds_heat_job_new(address.model, NULL, &app->scratch);
        if (!ui_submit(app, &request, DS_RUN_DETACHED, "the heat maps will appear when their job is done",
                       err))
            return false;
    }

    app->pictures.with_heat = true;
    return true;
}
