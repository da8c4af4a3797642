#include "models/dicts.h"

/* clang-format off */
#define KEY(name, value) {name, HP_KEY_##value, HP_I64}
#define LIST(name, value, when) {name, HP_KEY_##value, HP_I64, when, HP_AS_LIST}

const hp_dict hp_aria_dict = {{{"pixel_mask", HP_KEY_MASK, HP_BOOL}, KEY("num_crops", ONE_CROP)}};
const hp_dict hp_detr_dict = {{{"pixel_mask", HP_KEY_MASK, HP_I64, HP_IF_PADDED}}};
const hp_dict hp_docling_dict = {
    {{"pixel_attention_mask", HP_KEY_PRESENT, HP_BOOL},
     LIST("rows", ROWS, HP_ALWAYS), LIST("cols", COLUMNS, HP_ALWAYS)},
    HP_JOIN_GROUPS};
const hp_dict hp_eomt_dict = {{LIST("patch_offsets", EMPTY, HP_ALWAYS)}};
const hp_dict hp_gemma3_dict = {{KEY("num_crops", EXTRA_ITEMS)}};
const hp_dict hp_gemma4_dict = {
    {KEY("image_position_ids", POSITIONS), KEY("num_soft_tokens_per_image", NUMBER)}};
const hp_dict hp_idefics2_dict = {
    {{"pixel_attention_mask", HP_KEY_MASK, HP_I64, HP_IF_PADDED}}, HP_JOIN_GROUPS};
const hp_dict hp_idefics3_dict = {
    {{"pixel_attention_mask", HP_KEY_MASK, HP_I64, HP_IF_PADDED},
     LIST("rows", ROWS, HP_IF_GRID_ASKED), LIST("cols", COLUMNS, HP_IF_GRID_ASKED)},
    HP_JOIN_GROUPS};
const hp_dict hp_internvl_dict = {{KEY("num_patches", ITEMS)}};
const hp_dict hp_lfm2_dict = {
    {{"pixel_attention_mask", HP_KEY_ROW_MASK, HP_I32, HP_IF_PADDED},
     {"spatial_shapes", HP_KEY_CELL, HP_I64, HP_IF_PADDED},
     {"image_rows", HP_KEY_ROWS, HP_I64, HP_IF_GRID_ASKED},
     {"image_cols", HP_KEY_COLUMNS, HP_I64, HP_IF_GRID_ASKED},
     {"image_sizes", HP_KEY_SIZE, HP_I64, HP_IF_GRID_ASKED}}};
const hp_dict hp_llama4_dict = {{KEY("aspect_ratios", GRID)}};
const hp_dict hp_llava_next_dict = {{KEY("image_sizes", INPUT_SIZE)}, HP_JOIN_PICTURES};
const hp_dict hp_mllama_dict = {
    {KEY("aspect_ratio_ids", NUMBER), KEY("aspect_ratio_mask", TILE_MASK),
     LIST("num_tiles", ITEMS, HP_ALWAYS)},
    HP_JOIN_GROUP_PICTURES};
const hp_dict hp_oneformer_dict = {
    {KEY("pixel_mask", MASK), {"task_inputs", HP_KEY_TASK, HP_U8, HP_ALWAYS, HP_AS_TEXT}}};
const hp_dict hp_onevision_dict = {
    {KEY("image_sizes", INPUT_SIZE), KEY("batch_num_images", ONE)},
    HP_JOIN_PICTURES, .lone_pictures = true};
const hp_dict hp_ovis2_dict = {{KEY("grids", GRID)}};
const hp_dict hp_phi4_dict = {
    {KEY("image_sizes", SIZE), {"image_attention_mask", HP_KEY_CELL_MASK, HP_F32},
     KEY("num_img_tokens", NUMBER)},
    HP_JOIN_PICTURES, "image_pixel_values"};
const hp_dict hp_pixtral_dict = {{KEY("image_sizes", SIZE)}};
const hp_dict hp_qwen_dict = {{KEY("image_grid_thw", FRAME_GRID)}};
const hp_dict hp_sam_dict = {
    {KEY("original_sizes", INPUT_SIZE), KEY("reshaped_input_sizes", SIZE)}};
const hp_dict hp_sam2_dict = {{KEY("original_sizes", INPUT_SIZE)}};
const hp_dict hp_siglip2_dict = {
    {{"pixel_attention_mask", HP_KEY_ROW_MASK, HP_I32}, KEY("spatial_shapes", CELL)}};
const hp_dict hp_video_llama_dict = {
    {KEY("image_grid_thw", FRAME_GRID), KEY("image_merge_sizes", NUMBER)}};
const hp_dict hp_video_llava_dict = {.pixels = "pixel_values_images"};
/* clang-format on */
