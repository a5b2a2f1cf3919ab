#include "world/incidents.h"

static double to_millimetres(double metres) { return round(1000 * metres) / 1000 + 0.0; }

ShortString describe_place(Vec3 place) {
    ShortString text = {""};
    STRING_APPEND(text, "[%.10g, %.10g, %.10g]", to_millimetres(place.x), to_millimetres(place.y),
                  to_millimetres(place.z));
    return text;
}

bool incidents_add(Incidents *incidents, IncidentKind kind, ShortString warning, bool strict,
                   Report *report) {
    if (!*warning.text || *incidents->warnings[kind].text)
        return true;
    incidents->warnings[kind] = warning;
    report_warning(report, "%s", warning.text);
    return !strict || report_strictly(report, STATUS_SIMULATION_FAILED);
}

static ShortString describe_time(const World *world, int64_t step) {
    ShortString text = {""};
    if (step == BEFORE_START)
        STRING_APPEND(text, "before frame 0");
    else
        STRING_APPEND(text, "at %.4g s", world_time(world, step));
    return text;
}

static ShortString describe_penetration(const World *world, PenetrationEvent event) {
    ShortString text = {""};
    if (event.step != 0)
        STRING_APPEND(text, "%.20s, %s at %.80s", describe_time(world, event.step).text,
                      event.forced ? "pins or colliders forced the cloth through something"
                                   : "the cloth slipped through something that it was touching",
                      describe_place(event.place).text);
    return text;
}

static ShortString describe_overstretch(const World *world, Overstretch overstretch) {
    ShortString text = {""};
    if (overstretch.step != 0)
        STRING_APPEND(text,
                      "%.20s, %.16s is stretched by %.0f%% at %.60s, which would tear real cloth; "
                      "check its pins and colliders",
                      describe_time(world, overstretch.step).text,
                      scene_cloth_path(&world->scene, overstretch.cloth).text,
                      100 * overstretch.strain, describe_place(overstretch.place).text);
    return text;
}

bool incidents_check(Incidents *incidents, const World *world, const Sim *sim, bool strict,
                     Report *report) {
    return incidents_add(incidents, INCIDENT_PENETRATION,
                         describe_penetration(world, sim_penetration(sim)), strict, report) &&
           incidents_add(incidents, INCIDENT_OVERSTRETCH,
                         describe_overstretch(world, sim_overstretch(sim)), strict, report);
}

bool incidents_any(const Incidents *incidents) {
    bool any = false;
    for (IncidentKind kind = 0; kind < INCIDENT_KINDS; kind++)
        any |= *incidents->warnings[kind].text != '\0';
    return any;
}
