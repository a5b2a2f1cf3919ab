#include "batch/plan.h"

#include <string.h>

static size_t value_length(const char *text) {
    int depth = 0;
    bool quoted = false;
    const char *c = text;
    for (; *c && (*c != ',' || depth > 0 || quoted); c++) {
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
    }
    return (size_t)(c - text);
}

static const char *trimmed(const char *text, size_t length, Arena *arena) {
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (; length > 0 && *text == ' '; length--)
        text++;
    return arena_format(arena, "%.*s", (int)length, text);
}

bool variation_parse(Variation *variation, const char *text, Arena *arena, Report *report) {
    const char *rest = strchr(text, '=');
    if (!rest)
        return report_error(
            report, STATUS_BAD_INPUT,
            "--vary: found \"%s\"; expected PATH=V1,V2,..., such as cloth.ks=500,5000", text);
    *variation = (Variation){trimmed(text, (size_t)(rest - text), arena),
                             ARENA_NEW(arena, const char *, strlen(rest)), 0};
    while (*rest++ && !arena->failed) {
        size_t length = value_length(rest);
        if (strspn(rest, " ") >= length)
            return report_error(report, STATUS_BAD_INPUT, "--vary: \"%s\" has an empty value",
                                text);
        variation->values[variation->value_count++] = trimmed(rest, length, arena);
        rest += length;
    }
    return !arena->failed || report_no_memory(report);
}

int plan_run_count(const Plan *plan) {
    double count = 1;
    for (int i = 0; i < plan->variation_count; i++)
        count = fmin(count * plan->variations[i].value_count, MAX_RUNS + 1);
    return (int)count;
}

const char *plan_value(const Plan *plan, int run, int variation) {
    for (int i = plan->variation_count - 1; i > variation; i--)
        run /= plan->variations[i].value_count;
    return plan->variations[variation].values[run % plan->variations[variation].value_count];
}

RunName plan_describe(const Plan *plan, int run) {
    RunName name;
    snprintf(name.text, sizeof name.text, "run %05d", run);
    for (int i = 0; i < plan->variation_count; i++) {
        size_t used = strlen(name.text);
        snprintf(name.text + used, sizeof name.text - used, "%s%s=%s%s", i == 0 ? " (" : ", ",
                 plan->variations[i].path, plan_value(plan, run, i),
                 i == plan->variation_count - 1 ? ")" : "");
    }
    return name;
}

bool plan_scene(const Plan *plan, int run, SceneSource *source, Report *report) {
    bool ok = source_copy(source, plan->source, report);
    for (int i = 0; i < plan->variation_count && ok; i++)
        ok = source_set(source, plan->variations[i].path, plan_value(plan, run, i), report);
    return ok;
}

World *plan_world(const Plan *plan, int run, Report *report) {
    SceneSource source = {0};
    World *world =
        plan_scene(plan, run, &source, report) ? world_create(&source, NULL, report) : NULL;
    source_free(&source);
    return world;
}
