#include "formats/executable.h"

static const char DAMAGED[] = "cut short or damaged";
static const char ELF_MAGIC[] = "\177ELF";

static void take_elf(struct executable *file)
{
    const struct elf *elf = &file->elf;
    file->has_format = elf->status != ELF_NOT_ELF && elf->status != ELF_TOO_SHORT;
    file->problem = elf->status == ELF_OK ? NULL : elf_status_text(elf);
    char start[sizeof(ELF_MAGIC)] = {0};
    if (elf->status == ELF_TOO_SHORT)
        source_peek(file->source, 0, start, sizeof(start) - 1);
    file->is_damaged = elf->status == ELF_DAMAGED || (*start && text_starts_with(ELF_MAGIC, start));
    file->machine = elf->machine;
    file->is_program = elf->is_program;
    file->soname = elf->soname;
    file->needed = elf->needed;
    file->segments = elf->segments;
}

static void take_pe(struct arena *arena, struct executable *file)
{
    const struct pe *pe = &file->pe;
    file->system = SYSTEM_WINDOWS;
    file->is_damaged = pe->is_damaged;
    file->machine = pe->machine;
    file->is_program = pe->is_program;
    file->soname = pe->own_name;
    file->segments = pe->segments;
    VEC_EACH (need, pe->needs)
        VEC_PUSH(arena, file->needed, need->name);
}

static void take_macho(struct arena *arena, struct executable *file)
{
    const struct macho *macho = &file->macho;
    file->system = SYSTEM_MACOS;
    if (!macho->is_loadable)
        file->problem = macho->machine == MACHINE_X86 ? "a 32-bit file"
                                                      : "neither a program nor a shared library";
    file->is_damaged = macho->is_damaged;
    file->machine = macho->machine;
    file->is_program = macho->is_program;
    file->soname = macho->own.name;
    file->segments = macho->segments;
    VEC_EACH (need, macho->needs)
        VEC_PUSH(arena, file->needed, need->name);
}

void executable_read(struct arena *arena, struct source *source, struct executable *file)
{
    *file = (struct executable){.source = source, .has_format = true};
    elf_read(arena, source, &file->elf);
    bool may_be_other = file->elf.status == ELF_NOT_ELF || file->elf.status == ELF_TOO_SHORT;
    if (may_be_other && pe_read(arena, source, &file->pe))
        take_pe(arena, file);
    else if (may_be_other && macho_read(arena, source, &file->macho))
        take_macho(arena, file);
    else
        take_elf(file);
    if (file->is_damaged && file->system != SYSTEM_LINUX) {
        file->problem = DAMAGED;
        file->needed.count = 0;
    }
}

const char *executable_problem_on(const struct executable *file, enum system system)
{
    static const char *const others[] = {[SYSTEM_LINUX] = "a Linux file",
                                         [SYSTEM_WINDOWS] = "a Windows file",
                                         [SYSTEM_MACOS] = "a macOS file"};
    return file->has_format && file->system != system ? others[file->system] : file->problem;
}

bool executable_is_foreign(const struct executable *file, enum system system, uint16_t machine)
{
    return file->has_format && (file->system != system || file->elf.status == ELF_OTHER_CLASS ||
                                file->elf.status == ELF_OTHER_SYSTEM ||
                                (machine && file->machine && file->machine != machine));
}
