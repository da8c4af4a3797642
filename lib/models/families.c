#include "models/families.h"

#include <string.h>

hp_piece *hp_last_piece(const hp_processor *processor)
{
    return &processor->pieces->piece[processor->pieces->count - 1];
}

/* Returns false if the parser has failed. */
static bool make_room(hp_pieces *pieces, hp_parser *parser)
{
    int64_t count = pieces->count;
    bool full = count > 0 && (count & (count - 1)) == 0;
    hp_piece *more = full ? hp_parser_alloc(parser, 2 * count, sizeof *more) : NULL;
    if (more)
        pieces->piece = memcpy(more, pieces->piece, count * sizeof *more);
    return more || !full;
}

hp_processor hp_add_piece(const hp_processor *processor, hp_sides grid, hp_sides cell)
{
    hp_parser *parser = processor->config->parser;
    if (make_room(processor->pieces, parser)) /* otherwise the last piece is written again */
        processor->pieces->count++;
    hp_piece *piece = hp_last_piece(processor);
    *piece = (hp_piece){{parser}, grid, cell, hp_grid_size(grid, cell)};
    hp_processor writer = *processor;
    writer.chain = &piece->steps;
    return writer;
}

hp_processor hp_add_thumbnail(const hp_processor *processor, hp_sides size)
{
    hp_processor piece = hp_add_piece(processor, (hp_sides){1, 1}, size);
    hp_resize_to(&piece, size);
    return piece;
}

hp_processor hp_add_tiles(const hp_processor *processor, hp_sides content, hp_sides grid,
                          hp_sides tile)
{
    hp_processor piece = hp_add_piece(processor, grid, tile);
    hp_resize_to(&piece, content);
    hp_pad_to(&piece, content, hp_grid_size(grid, tile), false, "");
    hp_text_tile(piece.chain, tile.w, tile.h);
    processor->pieces->as_items = true;
    processor->pieces->grid = grid;
    return piece;
}

void hp_resize_to(const hp_processor *processor, hp_sides size)
{
    size = hp_sides_at_least(size, 1);
    hp_text_resize(processor->chain, size.w, size.h);
    hp_processor_add_filter(processor);
}

void hp_pad_to(const hp_processor *processor, hp_sides size, hp_sides canvas, bool centred,
               const char *options)
{
    hp_sides room = {canvas.w - size.w, canvas.h - size.h};
    hp_sides before = centred ? (hp_sides){floor(room.w / 2), floor(room.h / 2)} : (hp_sides){0};
    if (room.w || room.h)
        hp_text_step(processor->chain, "pad --pad %.0f,%.0f,%.0f,%.0f%s", before.w,
                     room.w - before.w, before.h, room.h - before.h, options);
}

void hp_add_scaling(const hp_processor *processor)
{
    if (!hp_processor_write_scaling(processor, false))
        hp_config_unsupported(processor->config, "do_rescale");
    processor->pieces->scaled = true;
}

hp_sides hp_grid_size(hp_sides grid, hp_sides tile)
{
    return (hp_sides){grid.w * tile.w, grid.h * tile.h};
}

hp_sides hp_fixed_size(const hp_processor *processor, bool square)
{
    hp_model_size size = hp_processor_size(processor);
    if (size.form != HP_FORM_FIXED || (square && size.first != size.second))
        hp_config_unsupported(processor->config, "size");
    return (hp_sides){size.first, size.second};
}

int hp_tile_count(const hp_processor *processor, const char *key, double absent)
{
    double count = hp_config_whole(processor->config, key, 1, absent);
    if (count > HP_MAX_TILES)
        hp_config_refuse(processor->config, key, "is over the limit of 1024 tiles");
    return (int)fmin(count, HP_MAX_TILES);
}

void hp_needs_resize(const hp_processor *processor)
{
    if (!hp_config_flag(processor->config, "do_resize", true))
        hp_config_unsupported(processor->config, "do_resize");
}

void hp_fail_if_tied(const hp_processor *processor, bool tied)
{
    if (tied)
        processor->pieces->failure = "two grids of tiles suit it equally, and transformers leaves "
                                     "the choice to Python's hashing; crop it by a pixel";
}
