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
    char answer[256] = "";
    if (!tmux)
        return false;
    bool answered = fgets(answer, sizeof answer, tmux);
    pclose(tmux);
    const char *version = strstr(answer, "kitty(0.");
    if (version && strtol(version + strlen("kitty(0."), NULL, 10) < UI_KITTY_PLACEHOLDERS)
        return false;
    return answered && !ds_text_starts(answer, "off") && *answer != '0' && *answer != ' ' &&
           has_placeholders(answer);
}

static ui_images choose_images(const ui_terminal *terminal, bool multiplexed)
{
    if (terminal->style.colors == DS_COLORS_NONE)
        return UI_IMAGES_BLOCKS;
    if (multiplexed)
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

void ui_terminal_detect(ui_terminal *terminal, int color_count)
{
    const ui_settings *settings = terminal->settings;
    const char *term = variable("TERM");
    bool is_screen = ds_text_starts(term, "screen");
    terminal->in_tmux = ds_text_starts(term, "tmux") || *variable("TMUX");
    terminal->style.charset = ui_choose_charset(settings->charset);

    ds_color_depth depth = color_count >= 1 << 24 ? DS_COLORS_DIRECT
                           : color_count >= 256   ? DS_COLORS_256
                           : color_count >= 8     ? DS_COLORS_8
                                                  : DS_COLORS_NONE;
    if (settings->colors != UI_AUTO)
        terminal->picture_colors = (ds_color_depth)settings->colors;
    else if (*variable("NO_COLOR") || depth == DS_COLORS_NONE)
        terminal->picture_colors = DS_COLORS_NONE;
    else
        terminal->picture_colors = has_direct_color(terminal) && !*variable("STY") ? DS_COLORS_DIRECT : depth;
    /* A direct-colour entry has no palette of 256 to fall back on. */
    terminal->style.colors = depth == DS_COLORS_DIRECT && terminal->picture_colors == DS_COLORS_256
                                 ? DS_COLORS_8
                                 : DS_MIN(depth, terminal->picture_colors);

    bool multiplexed = terminal->in_tmux || is_screen;
    terminal->images =
        settings->images == UI_AUTO ? choose_images(terminal, multiplexed) : (ui_images)settings->images;

    /* Its cell size, version and attributes. The answers come in among the keys, so nothing waits for them.
     */
    bool may_be_sixel = settings->images == UI_AUTO ? terminal->images == UI_IMAGES_BLOCKS
                                                    : terminal->images == UI_IMAGES_SIXEL;
    if ((may_be_sixel || terminal->images == UI_IMAGES_KITTY) && !multiplexed && !terminal->asked &&
        depth != DS_COLORS_NONE) {
        static const char query[] = "\033[16t\033[>c\033[c";
        ui_terminal_send(query, strlen(query));
        terminal->asked = true;
    }
}
