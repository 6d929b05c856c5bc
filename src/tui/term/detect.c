/* What the terminal can show, from the settings, the environment and the answers that it has given. */
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tui/term/terminal.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

ds_charset ui_choose_charset(int wanted)
{
    if (wanted > DS_CHARSET_ASCII && !locale_is_utf8())
        setlocale(LC_CTYPE, "C.UTF-8");
    if (!locale_is_utf8())
        return DS_CHARSET_ASCII;

    if (wanted != UI_AUTO)
        return (ds_charset)wanted;
    return strcmp(variable("TERM"), "linux") == 0 ? DS_CHARSET_BLOCKS : DS_CHARSET_BRAILLE;
}

static bool has_placeholders(const char *term)
{
    return strstr(term, "kitty") || strstr(term, "ghostty");
}

/* A query sent through tmux would be answered late, as keys; so tmux itself is asked, at every
 * resize, since that is when another terminal attaches. */
static bool tmux_passes_placeholders(void)
{
    FILE *tmux = popen(
        "tmux display -p '#{allow-passthrough} #{client_termname} #{client_termtype}' 2>/dev/null", "r");
    if (!tmux)
        return false;

    char answer[256] = "";
    bool answered = fgets(answer, sizeof answer, tmux);
    pclose(tmux);
    if (!answered)
        return false;

    /* Versions of tmux write the option as a word, as a number, or not at all. */
    if (ds_text_starts(answer, "off") || *answer == '0' || *answer == ' ')
        return false;

    const char *version = strstr(answer, "kitty(0.");
    if (version && strtol(version + strlen("kitty(0."), NULL, 10) < UI_KITTY_PLACEHOLDERS)
        return false;
    return has_placeholders(answer);
}

static bool is_multiplexed(const ui_terminal *terminal)
{
    return terminal->in_tmux || ds_text_starts(variable("TERM"), "screen");
}

static ui_images choose_images(const ui_terminal *terminal)
{
    if (terminal->settings->images != UI_AUTO)
        return (ui_images)terminal->settings->images;
    if (terminal->style.colors == DS_COLORS_NONE)
        return UI_IMAGES_BLOCKS;
    if (is_multiplexed(terminal))
        return *variable("TMUX") && tmux_passes_placeholders() ? UI_IMAGES_KITTY : UI_IMAGES_BLOCKS;

    if (has_placeholders(variable("TERM")))
        return UI_IMAGES_KITTY;
    if (strcmp(variable("LC_TERMINAL"), "iTerm2") == 0 ||
        ds_choice_position("iTerm.app|WezTerm", variable("TERM_PROGRAM")) != DS_NONE)
        return UI_IMAGES_ITERM;
#ifdef HAVE_SIXEL
    if (terminal->has_sixel && terminal->cell_width)
        return UI_IMAGES_SIXEL;
#endif
    return UI_IMAGES_BLOCKS;
}

/* SSH seldom forwards COLORTERM. tmux takes 24 bits, and rounds them if its own terminal cannot. */
static bool has_direct_color(const ui_terminal *terminal)
{
    const char *term = variable("TERM");
    return ds_choice_position("truecolor|24bit", variable("COLORTERM")) != DS_NONE || terminal->in_tmux ||
           has_placeholders(term) || ds_choice_position("foot|alacritty|wezterm", term) != DS_NONE;
}

static ds_color_depth depth_of(int color_count)
{
    if (color_count >= 1 << 24)
        return DS_COLORS_DIRECT;
    if (color_count >= 256)
        return DS_COLORS_256;
    if (color_count >= 8)
        return DS_COLORS_8;
    return DS_COLORS_NONE;
}

/* Text is held to `depth`, that of the terminfo entry. Pictures go round ncurses, and may have more. */
static void choose_colors(ui_terminal *terminal, ds_color_depth depth)
{
    bool in_gnu_screen = *variable("STY");
    if (terminal->settings->colors != UI_AUTO)
        terminal->picture_colors = (ds_color_depth)terminal->settings->colors;
    else if (*variable("NO_COLOR") || depth == DS_COLORS_NONE)
        terminal->picture_colors = DS_COLORS_NONE;
    else if (has_direct_color(terminal) && !in_gnu_screen)
        terminal->picture_colors = DS_COLORS_DIRECT;
    else
        terminal->picture_colors = depth;

    /* A direct-colour entry has no palette of 256 to fall back on. */
    if (depth == DS_COLORS_DIRECT && terminal->picture_colors == DS_COLORS_256)
        terminal->style.colors = DS_COLORS_8;
    else
        terminal->style.colors = DS_MIN(depth, terminal->picture_colors);
}

/* Whether the terminal's answers could change how pictures are drawn. */
static bool is_worth_asking(const ui_terminal *terminal)
{
    if (terminal->asked || is_multiplexed(terminal))
        return false;
    if (terminal->images == UI_IMAGES_BLOCKS)
        return terminal->settings->images == UI_AUTO;
    if (terminal->images == UI_IMAGES_SIXEL)
        return terminal->settings->images != UI_AUTO;
    return terminal->images == UI_IMAGES_KITTY;
}

void ui_terminal_detect(ui_terminal *terminal, int color_count)
{
    ds_color_depth depth = depth_of(color_count);
    terminal->in_tmux = ds_text_starts(variable("TERM"), "tmux") || *variable("TMUX");
    terminal->style.charset = ui_choose_charset(terminal->settings->charset);
    choose_colors(terminal, depth);
    terminal->images = choose_images(terminal);

    /* Its cell size, version and attributes. The answers come among the keys, so nothing waits for them. */
    if (depth != DS_COLORS_NONE && is_worth_asking(terminal)) {
        static const char query[] = "\033[16t\033[>c\033[c";
        ui_terminal_send(query, strlen(query));
        terminal->asked = true;
    }
}
