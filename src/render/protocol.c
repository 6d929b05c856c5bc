/* The kitty and iTerm2 graphics protocols. */
#include "render/cell_picture.h"

#include "render/base64.h"

enum {
    KITTY_CHUNK = 3072, /* bytes, which make 4,096 in base64 */
    PLACEHOLDER = 0x10EEEE,
    JPEG_QUALITY = 88
};

/* Inside tmux's wrapper every ESC is doubled. */
static void begin_sequence(ds_buffer *out, bool tmux)
{
    ds_buffer_text(out, tmux ? "\033Ptmux;\033\033" : "\033");
}

static void end_sequence(ds_buffer *out, bool tmux)
{
    ds_buffer_text(out, tmux ? "\033\033\\\033\\" : "\033\\");
}

/* Transmit a PNG and show it: where the cursor is or, with a size, wherever its placeholders are. */
static void add_kitty_command(ds_buffer *out, unsigned id, int columns, int rows)
{
    if (columns)
        ds_buffer_format(out, "a=T,U=1,f=100,i=%u,c=%d,r=%d,", id, columns, rows);
    else
        ds_buffer_format(out, "a=T,C=1,f=100,i=%u,", id);
}

bool ds_kitty_upload(ds_buffer *out, const ds_picture *picture, unsigned id, int columns, int rows, bool tmux,
                     ds_error *err)
{
    ds_buffer png = {0};
    bool ok = ds_picture_encode_png(picture, NULL, 0, &png, err);

    for (size_t at = 0; ok && at < png.size; at += KITTY_CHUNK) {
        begin_sequence(out, tmux);
        ds_buffer_text(out, "_G");
        if (at == 0)
            add_kitty_command(out, id, columns, rows);

        /* q=2 stops the terminal from answering. */
        bool more_follows = at + KITTY_CHUNK < png.size;
        ds_buffer_format(out, "q=2,m=%d;", more_follows);
        ds_add_base64(out, png.data + at, DS_MIN(png.size - at, KITTY_CHUNK));
        end_sequence(out, tmux);
    }

    ds_buffer_free(&png);
    return ok && ds_buffer_check(out, err);
}

void ds_kitty_delete(ds_buffer *out, unsigned id, bool tmux)
{
    begin_sequence(out, tmux);
    ds_buffer_format(out, "_Ga=d,d=I,i=%u,q=2", id);
    end_sequence(out, tmux);
}

/* The protocol numbers rows and columns with these combining marks, in rising order. */
static uint32_t kitty_diacritic(int number)
{
    static const struct {
        uint16_t first, count;
    } runs[] = {{0x0305, 1},  {0x030D, 2}, {0x0310, 1}, {0x0312, 1},  {0x033D, 3},  {0x0346, 1}, {0x034A, 3},
                {0x0350, 3},  {0x0357, 1}, {0x035B, 1}, {0x0363, 13}, {0x0483, 5},  {0x0592, 4}, {0x0597, 3},
                {0x059C, 6},  {0x05A8, 2}, {0x05AB, 2}, {0x05AF, 1},  {0x05C4, 1},  {0x0610, 8}, {0x0657, 5},
                {0x065D, 2},  {0x06D6, 7}, {0x06DF, 4}, {0x06E4, 1},  {0x06E7, 2},  {0x06EB, 2}, {0x0730, 1},
                {0x0732, 2},  {0x0735, 2}, {0x073A, 1}, {0x073D, 1},  {0x073F, 3},  {0x0743, 1}, {0x0745, 1},
                {0x0747, 1},  {0x0749, 2}, {0x07EB, 7}, {0x07F3, 1},  {0x0816, 4},  {0x081B, 9}, {0x0825, 3},
                {0x0829, 5},  {0x0951, 1}, {0x0953, 2}, {0x0F82, 2},  {0x0F86, 2},  {0x135D, 3}, {0x17DD, 1},
                {0x193A, 1},  {0x1A17, 1}, {0x1A75, 8}, {0x1B6B, 1},  {0x1B6D, 7},  {0x1CD0, 3}, {0x1CDA, 2},
                {0x1CE0, 1},  {0x1DC0, 2}, {0x1DC3, 7}, {0x1DCB, 2},  {0x1DD1, 22}, {0x1DFE, 1}, {0x20D0, 2},
                {0x20D4, 4},  {0x20DB, 2}, {0x20E1, 1}, {0x20E7, 1},  {0x20E9, 1},  {0x20F0, 1}, {0x2CEF, 3},
                {0x2DE0, 32}, {0xA66F, 1}, {0xA67C, 2}, {0xA6F0, 2},  {0xA8E0, 18}};

    int rest = DS_MIN(DS_MAX(number, 0), DS_KITTY_MAX_CELLS - 1);
    size_t run = 0;
    for (; rest >= runs[run].count; run++)
        rest -= runs[run].count;
    return runs[run].first + (uint32_t)rest;
}

void ds_kitty_placeholder(int column, int row, uint32_t codes[3])
{
    codes[0] = PLACEHOLDER;
    codes[1] = kitty_diacritic(row);
    codes[2] = kitty_diacritic(column);
}

bool ds_iterm_picture(ds_buffer *out, const ds_picture *picture, int columns, int rows, bool tmux,
                      ds_error *err)
{
    ds_buffer file = {0};
    bool ok = ds_picture_is_opaque(picture) ? ds_picture_encode_jpeg(picture, JPEG_QUALITY, &file, err)
                                            : ds_picture_encode_png(picture, NULL, 0, &file, err);

    if (ok) {
        begin_sequence(out, tmux);
        ds_buffer_format(out, "]1337;File=inline=1;size=%zu;width=%d;height=%d;doNotMoveCursor=1:", file.size,
                         columns, rows);
        ds_add_base64(out, file.data, file.size);
        end_sequence(out, tmux);
    }

    ds_buffer_free(&file);
    return ok && ds_buffer_check(out, err);
}
