#include "rules/symptoms.h"

#include "base/regex.h"
#include "explain/account.h"

enum { MOST_QUOTES_OF_A_SYMPTOM = 3, MOST_QUOTES = 5 };

struct hearing {
    struct trial *trial;
    const struct testimony *testimony;
    const struct symptoms_row *symptom;
    const struct clue *clue;
};

// The tables name Linux's variable for the search path, which stands for that of any system.
static const char *with_own_variable(const struct trial *trial, const char *text)
{
    if (host_system(trial->host) == SYSTEM_LINUX)
        return text;
    text_list pieces =
        regex_all(trial->arena, "(?s)(LD_LIBRARY_PATH(?: \\(on Windows, PATH\\))?|\\w+|.)", text);
    VEC_EACH (piece, pieces)
        *piece =
            text_starts_with(*piece, "LD_LIBRARY_PATH") ? host_path_variable(trial->host) : *piece;
    return text_join(trial->arena, pieces, "");
}

static const char *filled(const struct hearing *hearing, const char *text)
{
    return table_has(text) ? fill_in(hearing->trial->arena, hearing->testimony, hearing->clue,
                                     with_own_variable(hearing->trial, text))
                           : NULL;
}

// Each word is a sign or a fact that the log must have or, after `!`, must not have.
static bool is_admitted(const struct hearing *hearing, const char *when)
{
    struct arena *arena = hearing->trial->arena;
    text_list words = text_words(arena, table_has(when) ? when : NULL, " ");
    VEC_EACH (word, words) {
        bool is_denied = **word == '!';
        const char *name = *word + is_denied;
        bool is_there = testimony_sign(hearing->testimony, name) ||
                        filled(hearing, text_format(arena, "{%s}", name));
        if (is_there == is_denied)
            return false;
    }
    return true;
}

static bool is_particular(const struct symptom_causes_row *row)
{
    return table_has(row->when) && row->when[0] != '!' &&
           !text_starts_with(row->when, "kernel-module");
}

static struct cause cause_of(const struct hearing *hearing, const struct symptom_causes_row *row)
{
    return (struct cause){row->code, filled(hearing, row->cause),
                          .cure = {filled(hearing, row->cure),
                                   .command = table_has(row->command) ? row->command : NULL,
                                   .then = table_has(row->then) ? row->then : NULL,
                                   .needs_root = text_equal(row->root, "yes")}};
}

static enum severity severity_of(const struct symptoms_row *symptom)
{
    return text_equal(symptom->severity, "error")     ? SEVERITY_ERROR
           : text_equal(symptom->severity, "warning") ? SEVERITY_WARNING
                                                      : SEVERITY_NOTE;
}

static bool is_about(const struct finding *finding, const struct clue *clue)
{
    const char *file = clue_fact(clue, "file");
    return !text_equal(clue->sign, "library-not-found") || finding_blames(finding, file) ||
           !finding->subjects.count;
}

bool can_cause(const struct symptoms_row *symptom, const char *code)
{
    FOR_EACH_ROW (row, symptom_causes) {
        if (text_equal(row->symptom, symptom->symptom) && text_equal(row->code, code))
            return true;
    }
    return text_contains(symptom->also_after, code);
}

// A note explains nothing, but for that on a build without CUDA, which awaits a sign of its use.
static bool is_weighty(const struct hearing *hearing, const struct finding *finding)
{
    const char *speaker = clue_fact(hearing->clue, "speaker");
    if (finding->severity == SEVERITY_NOTE)
        return !finding->symptom && speaker && text_starts_with(finding->message, speaker);
    return !finding->symptom || finding->severity <= severity_of(hearing->symptom);
}

// Of those that can cause the symptom, the one that the log has shown most directly. The name of
// a missing library also chooses among findings of its code.
static struct finding *find_explanation(const struct hearing *hearing)
{
    struct finding *best = NULL;
    VEC_EACH (each, hearing->trial->findings) {
        struct finding *finding = *each;
        bool explains =
            finding->symptom == hearing->symptom ||
            (can_cause(hearing->symptom, finding->code) && is_weighty(hearing, finding));
        bool is_better =
            !best || (is_about(finding, hearing->clue) && !is_about(best, hearing->clue)) ||
            (finding->symptom && (!best->symptom || finding->symptom < best->symptom) &&
             is_about(finding, hearing->clue) == is_about(best, hearing->clue));
        best = explains && is_better ? finding : best;
    }
    return best;
}

// What the log adds to a finding that the rules have made.
static void add_particulars(const struct hearing *hearing, struct finding *finding)
{
    struct trial *trial = hearing->trial;
    fix_list general = finding->fixes;
    finding->fixes = (fix_list){0};
    FOR_EACH_ROW (row, symptom_causes) {
        if (!text_equal(row->symptom, hearing->symptom->symptom) || !is_particular(row) ||
            !text_equal(row->code, finding->code) || !is_admitted(hearing, row->when))
            continue;
        struct cause cause = cause_of(hearing, row);
        if (cause.summary)
            trial_note(trial, finding, "%s", cause.summary);
        trial_advise(trial, finding, cause.cure);
    }
    VEC_EACH (fix, general)
        trial_advise(trial, finding, *fix);
}

// On Windows and macOS only the commands that read files work.
static const char *command_that_tells(const struct trial *trial, const struct finding *finding)
{
    const struct host *host = trial->host;
    bool was_just_run =
        !trial->process->is_logged && text_equal(finding->symptom->tell, "cudawhy check");
    if (was_just_run ||
        (host->kind == HOST_WINDOWS && text_equal(finding->symptom->symptom, "module-not-loaded")))
        return "-";
    const char *command = finding->symptom->tell;
    bool needs_linux = text_starts_with(command, "cudawhy") &&
                       regex_first(trial->arena, "( run |--probe|--pid|--build)", command);
    return needs_linux && host_system(host) != SYSTEM_LINUX ? "-" : command;
}

void settle_causes(struct trial *trial, struct finding *finding)
{
    size_t told = 0;
    VEC_EACH (cause, finding->causes)
        told += cause->summary != NULL;
    finding->code = finding->causes.items[0].code;
    finding->fixes.count = 0;
    const char *tell = command_that_tells(trial, finding);
    if (told > 1 && table_has(tell))
        trial_advise(
            trial, finding,
            (struct fix){"to tell which it is, run this where the program runs", .command = tell});
    size_t number = 0;
    VEC_EACH (cause, finding->causes) {
        struct fix cure = cause->cure;
        number += cause->summary != NULL;
        if (told > 1 && cure.summary)
            cure.summary = TRIAL_TEXT(trial, "for %zu: %s", number, cure.summary);
        trial_advise(trial, finding, cure);
    }
}

// A row without a cause is a further cure for the one before it.
static struct finding *report_symptom(const struct hearing *hearing)
{
    struct trial *trial = hearing->trial;
    struct finding *finding =
        trial_report(trial, first_code_of(hearing->symptom->symptom), severity_of(hearing->symptom),
                     "%s", filled(hearing, hearing->symptom->message));
    finding->symptom = hearing->symptom;
    FOR_EACH_ROW (row, symptom_causes) {
        if (text_equal(row->symptom, hearing->symptom->symptom) && is_admitted(hearing, row->when))
            VEC_PUSH(trial->arena, finding->causes, cause_of(hearing, row));
    }
    if (finding->causes.count)
        settle_causes(trial, finding);
    return finding;
}

static void hear(struct hearing *hearing, size_t *quoted)
{
    struct finding *finding = find_explanation(hearing);
    if (!finding) {
        finding = report_symptom(hearing);
    } else if (!finding->causes.count &&
               (!finding->symptom || finding->symptom == hearing->symptom)) {
        finding->symptom = hearing->symptom;
        add_particulars(hearing, finding);
    }
    // The rules may only have feared what the log shows to have happened.
    if (severity_of(hearing->symptom) < finding->severity)
        finding->severity = severity_of(hearing->symptom);
    const char *quote = hearing->clue->quote;
    bool is_new = quote && finding->quotes.count < MOST_QUOTES &&
                  (*quoted < MOST_QUOTES_OF_A_SYMPTOM || !finding->quotes.count);
    VEC_EACH (earlier, finding->quotes)
        is_new = is_new && !text_contains(*earlier, quote) && !text_contains(quote, *earlier);
    VEC_EACH (line, finding->quoted_lines)
        is_new &= *line != hearing->clue->line;
    if (is_new) {
        VEC_PUSH(hearing->trial->arena, finding->quotes, quote);
        VEC_PUSH(hearing->trial->arena, finding->quoted_lines, hearing->clue->line);
    }
    *quoted += is_new;
}

static bool comes_before(const struct finding *left, const struct finding *right)
{
    if (left->severity != right->severity)
        return left->severity < right->severity;
    return left->symptom && (!right->symptom || left->symptom < right->symptom);
}

// A program that ran out of GPU memory did start, whatever else was pasted beside its log.
static void order_findings(struct trial *trial, bool has_run)
{
    finding_list all = trial->findings;
    trial->findings.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct finding *finding = all.items[i];
        if (has_run && !finding->symptom && finding->severity != SEVERITY_NOTE &&
            text_starts_with(finding->code, "driver-"))
            continue;
        size_t at = trial->findings.count++;
        for (; at && comes_before(finding, all.items[at - 1]); at--)
            all.items[at] = all.items[at - 1];
        all.items[at] = finding;
    }
}

void judge_symptoms(struct trial *trial, const struct testimony *testimony)
{
    FOR_EACH_ROW (symptom, symptoms) {
        struct hearing hearing = {trial, testimony, .symptom = symptom};
        size_t quoted = 0;
        VEC_EACH (clue, testimony->clues) {
            hearing.clue = *clue;
            if (!text_equal((*clue)->sign, symptom->symptom) ||
                !is_admitted(&hearing, symptom->when))
                continue;
            hear(&hearing, &quoted);
        }
    }
    order_findings(trial, shows_stage(testimony, "run") || testimony_sign(testimony, "gpu-works") ||
                              testimony_sign(testimony, "back-end-found"));
}
