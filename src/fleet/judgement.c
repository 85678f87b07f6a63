#include "fleet/judgement.h"

struct judgement *judgement_unknown(struct arena *arena, const char *reason)
{
    struct judgement *judgement = ARENA_NEW(arena, struct judgement);
    judgement->verdict = VERDICT_UNKNOWN;
    judgement->reason = reason ? text_format(arena, "%s", reason) : NULL;
    return judgement;
}

void judgement_add(struct arena *arena, struct judgement *judgement, const struct finding *finding)
{
    VEC_EACH (earlier, judgement->findings) {
        if (findings_share_key(*earlier, finding))
            return;
    }
    // The diagnosis is freed, so each text is copied.
    struct finding_key key = finding_key_copy(arena, finding->key);
    struct finding *copy = ARENA_NEW(arena, struct finding);
    *copy = (struct finding){key, .severity = finding->severity,
                             .message = text_format(arena, "%s", finding->message)};
    VEC_EACH (note, finding->evidence)
        VEC_PUSH(arena, copy->evidence, text_format(arena, "%s", *note));
    VEC_PUSH(arena, judgement->findings, copy);
    text_list_add_once(arena, &judgement->codes, finding->key.code);
}

static const char *why_unknown(struct arena *arena, doubt_list unchecked)
{
    enum { MAX_NAMED = 2 };
    text_list parts = {0};
    VEC_PUSH(arena, parts, "it could not be judged");
    for (size_t i = 0; i < unchecked.count && i < MAX_NAMED; i++)
        VEC_PUSH(arena, parts,
                 text_format(arena, "%s: %s", unchecked.items[i].what, unchecked.items[i].reason));
    return text_join(arena, parts, "; ");
}

struct judgement *judgement_of(struct arena *arena, const struct diagnosis *diagnosis,
                               const char *doubts)
{
    struct judgement *judgement = judgement_unknown(arena, doubts);
    if (!doubts || diagnosis->verdict == VERDICT_BROKEN)
        judgement->verdict = diagnosis->verdict;
    if (!doubts && diagnosis->verdict == VERDICT_UNKNOWN)
        judgement->reason = why_unknown(arena, diagnosis->unchecked);
    VEC_EACH (finding, diagnosis->findings) {
        if ((*finding)->severity <= (doubts ? SEVERITY_ERROR : SEVERITY_WARNING))
            judgement_add(arena, judgement, *finding);
    }
    return judgement;
}

const char *judgement_key(struct arena *arena, const struct judgement *judgement)
{
    text_list parts = {0};
    VEC_EACH (finding, judgement->findings)
        VEC_PUSH(arena, parts,
                 text_format(arena, "%d %s\n%s", (*finding)->severity, (*finding)->message,
                             text_join(arena, (*finding)->evidence, "\n")));
    return text_format(arena, "%d %s\n%s", judgement->verdict,
                       judgement->reason ? judgement->reason : "", text_join(arena, parts, "\n"));
}

void fleet_keep_doubts(struct fleet *fleet, doubt_list doubts)
{
    struct arena *arena = fleet->arena;
    VEC_EACH (doubt, doubts) {
        bool is_kept = false;
        VEC_EACH (kept, fleet->unchecked)
            is_kept |=
                text_equal(kept->what, doubt->what) && text_equal(kept->reason, doubt->reason);
        if (!is_kept)
            doubt_add(arena, &fleet->unchecked, text_format(arena, "%s", doubt->what),
                      text_format(arena, "%s", doubt->reason));
    }
}

const char *node_doubts(struct arena *arena, const struct node_host *host)
{
    if (host->has_no_gpu)
        return "it shows no NVIDIA GPU";
    const char *const doubts[] = {host->trouble, host->driver_doubt, host->gpu_doubt};
    text_list given = {0};
    for (size_t i = 0; i < COUNT_OF(doubts); i++) {
        if (doubts[i])
            VEC_PUSH(arena, given, doubts[i]);
    }
    return given.count ? text_join(arena, given, "; ") : NULL;
}

struct node_host node_with_what_if(const struct node_host *host, const struct what_if *what_if)
{
    struct node_host changed = *host;
    if (version_known(what_if->driver)) {
        changed.driver = what_if->driver;
        changed.driver_doubt = NULL;
        changed.module_is_open = false;
    }
    if (what_if->gpus.count) {
        changed.gpus = what_if->gpus;
        changed.gpu_doubt = NULL;
    }
    return changed;
}
