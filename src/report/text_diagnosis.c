#include "base/windows_path.h"
#include "report/names.h"
#include "report/text.h"

enum { BODY_COLUMN = 8, MAX_UNCHECKED = 8 };

static void print_labelled(struct terminal *terminal, enum colour colour, const char *label,
                           const char *text)
{
    terminal_tab(terminal, 2);
    terminal_put(terminal, colour, label);
    terminal_tab(terminal, BODY_COLUMN);
    terminal_put_wrapped(terminal, PLAIN, text, BODY_COLUMN);
}

static const char *proof_text(const struct fix *fix)
{
    if (!fix->is_proven)
        return fix->effort == EFFORT_UNSPECIFIC ? "" : "not proven. ";
    return fix->faults_left ? "proven: this fault goes, and no other comes. "
                            : "proven: with this change nothing else is wrong. ";
}

static const char *sequel_text(const struct fix *fix)
{
    return text_equal(fix->then, "reboot")    ? "Reboot afterwards; no rebuild is needed."
           : text_equal(fix->then, "rebuild") ? "Build again; no reboot is needed."
           : fix->then                        ? "Restart it; no reboot or rebuild is needed."
                                              : "";
}

// Each call has a line of its own, since one that is broken at a space cannot be pasted. A raw
// string cannot end in a backslash.
static void print_dll_folders(struct terminal *terminal, const struct fix *fix)
{
    VEC_EACH (folder, fix->change.dll_folders) {
        const char *spelled = windows_paths_spelled(terminal->arena, *folder);
        terminal_tab(terminal, BODY_COLUMN);
        terminal_put_command(terminal,
                             text_format(terminal->arena,
                                         "os.add_dll_directory(r\"%s%s\")  # in Python", spelled,
                                         text_ends_with(spelled, "\\") ? "." : ""),
                             false);
    }
}

// Alternatives get their commands and no more, so that the first fix stands out.
static void print_fix(struct terminal *terminal, const struct fix *fix, bool is_first,
                      enum shell shell)
{
    struct arena *arena = terminal->arena;
    text_list remarks = {0};
    if (!is_first && fix->is_proven)
        VEC_PUSH(arena, remarks, "proven");
    if (fix->needs_root)
        VEC_PUSH(arena, remarks, shell_is_of_windows(shell) ? "as administrator" : "needs root");
    if (!is_first && fix->then && !text_equal(fix->then, "restart"))
        VEC_PUSH(arena, remarks, text_format(arena, "then %s", fix->then));
    print_labelled(
        terminal, CYAN,
        !is_first      ? "  or:"
        : fix->is_plan ? "plan:"
                       : "help:",
        remarks.count ? text_format(arena, "%s (%s)", fix->summary, text_join(arena, remarks, ", "))
                      : fix->summary);
    VEC_EACH (command, fix->commands) {
        terminal_tab(terminal, BODY_COLUMN);
        terminal_put_command(terminal, *command, shell == SHELL_SH);
    }
    print_dll_folders(terminal, fix);
    if (is_first && fix->then) {
        terminal_tab(terminal, BODY_COLUMN);
        terminal_put_wrapped(terminal, DIM,
                             text_format(arena, "%s%s", proof_text(fix), sequel_text(fix)),
                             BODY_COLUMN);
    }
    if (fix->lasting && (is_first || !fix->commands.count)) {
        terminal_tab(terminal, BODY_COLUMN);
        terminal_put_wrapped(terminal, DIM,
                             text_format(arena, "To make it last: %s.", fix->lasting), BODY_COLUMN);
    }
}

static void print_causes(struct terminal *terminal, const struct finding *finding)
{
    text_list causes = {0};
    VEC_EACH (cause, finding->causes) {
        if (cause->summary)
            VEC_PUSH(terminal->arena, causes, cause->summary);
    }
    if (causes.count > 1)
        print_labelled(terminal, DIM, "note:", "the log admits these causes, the likeliest first");
    for (size_t i = 0; i < causes.count; i++)
        print_labelled(terminal, DIM,
                       causes.count > 1 ? text_format(terminal->arena, "  %zu.", i + 1) : "note:",
                       causes.items[i]);
}

static void print_heading(struct terminal *terminal, const struct finding *finding)
{
    static const enum colour colours[] = {
        [SEVERITY_ERROR] = RED, [SEVERITY_WARNING] = YELLOW, [SEVERITY_NOTE] = CYAN};
    terminal_put(
        terminal, colours[finding->severity],
        text_format(terminal->arena, "%s[%s]", SEVERITY_NAMES[finding->severity], finding->code));
    terminal_put(terminal, PLAIN, ": ");
    terminal_put_wrapped(terminal, BOLD, finding->message, BODY_COLUMN);
}

static void print_finding(struct terminal *terminal, const struct finding *finding,
                          enum shell shell, struct map *told)
{
    terminal_end_line(terminal);
    print_heading(terminal, finding);
    VEC_EACH (quote, finding->quotes)
        print_labelled(terminal, DIM, "log:", *quote);
    print_causes(terminal, finding);
    VEC_EACH (evidence, finding->evidence)
        print_labelled(terminal, DIM, "note:", *evidence);
    const struct fix *first = finding->fixes.count ? finding->fixes.items : NULL;
    if (first && first->is_proven && map_get(told, first->summary)) {
        print_labelled(terminal, CYAN, "help:", "the change above mends this too");
        return;
    }
    if (first && first->is_proven)
        map_put(terminal->arena, told, first->summary, told);
    VEC_EACH (fix, finding->fixes)
        print_fix(terminal, fix, fix == first, shell);
}

void text_print_unchecked(struct terminal *terminal, doubt_list unchecked)
{
    for (size_t i = 0; i < unchecked.count && i <= MAX_UNCHECKED; i++) {
        const struct doubt *doubt = &unchecked.items[i];
        const char *line =
            i < MAX_UNCHECKED
                ? text_format(terminal->arena, "not checked: %s: %s", doubt->what, doubt->reason)
                : text_format(terminal->arena, "not checked: %zu more, which --json lists",
                              unchecked.count - i);
        terminal_tab(terminal, 2);
        terminal_put_wrapped(terminal, DIM, line, 4);
    }
}

static void print_verdict(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    static const struct {
        enum colour colour;
        const char *meaning;
        const char *of_log;
    } verdicts[] = {
        [VERDICT_OK] =
            {GREEN, "nothing was found that would stop it",
             "no message that was recognised shows a fault of the driver or the CUDA libraries"},
        [VERDICT_UNKNOWN] =
            {BOLD, "it could not be judged; see what was not checked",
             "give the whole output, or run `cudawhy check` where the program fails"},
        [VERDICT_WARNING] = {YELLOW, "it should run, but see the warnings",
                             "it may run, but see the warnings"},
        [VERDICT_BROKEN] = {RED, "start with the first error", "start with the first error"},
    };
    terminal_end_line(terminal);
    terminal_put(terminal, verdicts[diagnosis->verdict].colour, VERDICT_NAMES[diagnosis->verdict]);
    bool is_log =
        diagnosis->outcomes.count && diagnosis->outcomes.items[0].context.process->is_logged;
    bool can_check =
        is_log && diagnosis->verdict != VERDICT_UNKNOWN && diagnosis_has_faults(diagnosis);
    terminal_put_wrapped(
        terminal, PLAIN,
        text_format(
            terminal->arena, ": %s%s",
            is_log ? verdicts[diagnosis->verdict].of_log : verdicts[diagnosis->verdict].meaning,
            can_check ? "; on that machine, `cudawhy check --log FILE` names the files" : ""),
        0);
}

// Each of Windows' two shells silently misreads the other's assignments.
static void print_shell(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    bool has_commands = false;
    VEC_EACH (finding, diagnosis->findings) {
        VEC_EACH (fix, (*finding)->fixes)
            has_commands |= fix->commands.count > 0;
    }
    if (!has_commands || !shell_is_of_windows(diagnosis->shell))
        return;
    terminal_end_line(terminal);
    terminal_put_wrapped(terminal, DIM,
                         diagnosis->shell == SHELL_CMD
                             ? "The commands are for cmd; for PowerShell, add --shell powershell."
                             : "The commands are for PowerShell; for cmd, add --shell cmd.",
                         0);
}

void text_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    if (diagnosis->findings.count && diagnosis->findings.items[0]->is_all) {
        print_heading(terminal, diagnosis->findings.items[0]);
        return;
    }
    text_print_picture(terminal, diagnosis);
    text_print_unchecked(terminal, diagnosis->unchecked);
    // A fault of the machine is found in every process, and is told once.
    struct map told = {0};
    VEC_EACH (finding, diagnosis->findings) {
        if (!map_get(&told, (*finding)->message))
            print_finding(terminal, *finding, diagnosis->shell, &told);
        map_put(terminal->arena, &told, (*finding)->message, *finding);
    }
    print_shell(terminal, diagnosis);
    print_verdict(terminal, diagnosis);
}
