// A log, explained alone or beside a staged machine. The call's detail is a number of bytes of
// chatter before it, and after it; between those only the lines around a cue are read. Or it is
// "passage", which leaves out the stream and the prefilter, whose set-up takes most of the time.
#include "answers.h"
#include "diagnose/explanation.h"
#include "fix/fixes.h"
#include "log/matcher.h"
#include "log/read_log.h"

static const char CHATTER[] =
    "step 1000 of 2000 took 0.25 s, with a loss of 0.125 and a rate of 0\n";

static void read_as_passage(struct arena *arena, struct cursor file, struct log_facts *log)
{
    static struct arena kept;
    static struct matcher compiled;
    if (!compiled.arena) {
        matcher_init(&kept, NULL, &compiled);
        VEC_EACH (wording, compiled.wordings)
            wording_compile(&kept, wording);
    }
    struct matcher matcher = {arena, log, .tidier = compiled.tidier, .failures = compiled.failures,
                              .names = compiled.names};
    VEC_EACH (wording, compiled.wordings)
        VEC_PUSH(arena, matcher.wordings, *wording);
    matcher_read(&matcher, text_copy(arena, (const char *)file.data, file.size), file.size);
}

static bool read_as_stream(struct arena *arena, struct call call, struct log_facts *log)
{
    call.file = call_padded_file(arena, &call, 0, CHATTER);
    FILE *stream = stream_of(call_padded_file(arena, &call, call.file.size, CHATTER));
    const char *error = read_log(arena, stream, log);
    fclose(stream);
    return !error;
}

static void join(struct world *world, struct call *call, const struct diagnosis *logged)
{
    struct question *question = &call->question;
    struct diagnosis diagnosis;
    complete_from_log(logged, world, question);
    if (diagnose(world, question, &diagnosis) ||
        (seek_logged_libraries(logged, &diagnosis, question) &&
         diagnose(world, question, &diagnosis)))
        return;
    if (!call->options.no_fixes)
        find_fixes(world, question, &diagnosis);
    join_log(&diagnosis, logged);
    report_diagnosis(world, &diagnosis);
}

void fuzz_log(struct arena *arena, struct cursor input)
{
    struct call call;
    if (!call_parse(arena, input, &call))
        return;
    struct log_facts log = {0};
    if (text_equal(call.detail, "passage"))
        read_as_passage(arena, call.file, &log);
    else if (!read_as_stream(arena, call, &log))
        return;
    struct world world = {arena, .shell = call.options.shell};
    bool has_machine = call.options.log && call_open_scene(arena, &call, NULL, &world);
    struct host shown = {world.host.kind, .gpus = world.host.gpus};
    struct host assumed = {.assumed_driver = call.options.driver,
                           .gpus = call.options.gpus,
                           .gpus_are_assumed = call.options.gpus.count};
    struct diagnosis logged = {0};
    explain_log(arena, &log, has_machine ? &shown : &assumed, &logged);
    if (has_machine) {
        join(&world, &call, &logged);
    } else {
        world = (struct world){arena, .system = host_system(&logged.examination.host),
                               .shell = call.options.shell};
        report_diagnosis(&world, &logged);
    }
}
