/* To add a class, add its row here and its name to halfpix-preset(1), from which
 * scripts/check-matching takes the classes that it holds against transformers. */
#include "models/classes.h"

#include <stdio.h>
#include <string.h>

#include "models/dicts.h"
#include "models/families.h"

const hp_normalization hp_imagenet_normalization = {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
static const hp_normalization halves = {{0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}};
static const hp_normalization unchanged = {{0, 0, 0}, {1, 1, 1}};
static const hp_normalization ones = {{1, 1, 1}, {1, 1, 1}};
const hp_normalization hp_clip_normalization = {{0.48145466, 0.4578275, 0.40821073},
                                                {0.26862954, 0.26130258, 0.27577711}};
static const hp_normalization canopy = {{0.42, 0.411, 0.296}, {0.213, 0.156, 0.143}};
static const hp_normalization reversed_imagenet = {{0.406, 0.456, 0.485}, {0.225, 0.224, 0.229}};

/* clang-format off */
#define FIXED(width, height) {HP_FORM_FIXED, width, height}
#define SQUARE(side) FIXED(side, side)
#define SHORT(side) {HP_FORM_SHORT, side, side}
#define LONG(side) {HP_FORM_LONG, side, side}
#define BETWEEN(least, most) {HP_FORM_SHORT_LONG, least, most}
#define IMAGENET (&hp_imagenet_normalization)
#define CLIP (&hp_clip_normalization)
#define LANCZOS HP_PIL_LANCZOS
#define BILINEAR HP_PIL_BILINEAR
#define BICUBIC HP_PIL_BICUBIC
#define PLAIN HP_SIZED_PLAINLY
#define LIKE(name) .family = hp_like_##name
#define GIVES(name) .dict = (&hp_##name##_dict)

enum {
    BASE = HP_MAY_CROP | HP_MAY_PAD, /* the steps of transformers' base class */
    CROPS = HP_MAY_CROP | HP_CROP_ON,
    PADS = HP_MAY_PAD | HP_PAD_ON,
    LIKE_CLIP = BASE | CROPS | HP_SHORT_SIDE,
    LIKE_DETR = PADS | HP_SHORT_SIDE,
};

static const hp_processor_class classes[] = {
    {"Apertus1p5", "apertus1p5", HP_SIZED_QWEN, {HP_FORM_PIXELS, 16384, 1960000}, BICUBIC, &halves,
     HP_PAD_ON | HP_NO_PIL, .multiple = 16, GIVES(pixtral)},
    {"Aria", "aria", PLAIN, {0}, BICUBIC, &halves, LIKE(aria), GIVES(aria),
     .harmless = "split_resolutions"},
    {"Beit", "beit data2vec-vision", PLAIN, SQUARE(224), BICUBIC, &halves, HP_MAY_CROP,
     .crop = 224},
    {"Bit", "bit dinov2 focalnet hiera pixio", PLAIN, SHORT(224), BICUBIC, CLIP, LIKE_CLIP,
     .crop = 224},
    {"Blip", "blip blip-2 instructblip", PLAIN, SQUARE(384), BICUBIC, CLIP, BASE,
     .harmless = "size_divisor"},
    {"BridgeTower", "bridgetower", HP_SIZED_VILT, SHORT(288), BICUBIC, CLIP,
     CROPS | HP_PAD_ON | HP_SHORT_SIDE, .crop = 288, .multiple = 32, GIVES(detr)},
    {"Chameleon", "chameleon", PLAIN, SHORT(512), LANCZOS, &ones, LIKE_CLIP, .crop = 512,
     .rescale_factor = 0.0078},
    {"ChineseCLIP", "chinese_clip", PLAIN, SHORT(224), BICUBIC, CLIP, LIKE_CLIP, .crop = 224},
    {"CHMv2", "chmv2", HP_SIZED_DPT, SQUARE(384), BICUBIC, &canopy,
     HP_RESIZE_OFF | HP_PAD_ON | HP_NO_PIL, .multiple = 16},
    {"CLIP", "clip aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 metaclip_2 "
     "mlcd vipllava xclip", PLAIN, SHORT(224), BICUBIC, CLIP, LIKE_CLIP, .crop = 224},
    {"Cohere2Vision", "cohere2_vision", PLAIN, SQUARE(512), BICUBIC, CLIP, HP_NO_PIL, .tiles = 12,
     LIKE(cohere2), GIVES(internvl),
     .harmless = "min_patches max_patches patch_size downsample_factor"},
    {"CohereCompass", "cohere_compass", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, CLIP,
     .patches = {14, 2, 2}, GIVES(qwen)},
    {"ConditionalDetr", "conditional_detr", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR, GIVES(detr)},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet", HP_SIZED_CONVNEXT, SHORT(384), BICUBIC,
     &halves, HP_MAY_CROP | HP_SHORT_SIDE, .crop_pct = 0.875},
    {"Cosmos3Edge", "cosmos3_edge", PLAIN, BETWEEN(65536, 16777216), BICUBIC, &halves,
     HP_SIZE_ONLY | HP_CHANNELS_LAST, .patches = {16, 2, 1}, LIKE(glm), GIVES(qwen)},
    {"DeepseekVL", "deepseek_vl", PLAIN, SQUARE(384), BICUBIC, CLIP, LIKE(janus),
     .harmless = "background_color"},
    {"DeformableDetr", "deformable_detr lw_detr", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR,
     IMAGENET, LIKE_DETR, GIVES(detr)},
    {"DeiT", "deit", PLAIN, SQUARE(256), BICUBIC, &halves, BASE | CROPS, .crop = 224},
    {"Detr", "detr omdet-turbo table-transformer", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR,
     IMAGENET, LIKE_DETR, GIVES(detr)},
    {"DINOv3ViT", "dinov3_vit", PLAIN, SQUARE(224), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_RESIZES_FLOATS | HP_NO_PIL},
    {"Donut", "donut-swin", PLAIN, FIXED(1920, 2560), BILINEAR, &halves, LIKE(donut)},
    {"DPT", "dpt depth_anything", HP_SIZED_DPT, SQUARE(384), BICUBIC, &halves},
    {"EfficientNet", "efficientnet align", PLAIN, SQUARE(346), BICUBIC, &halves,
     HP_MAY_CROP | HP_HAS_TOP, .crop = 289},
    {"Emu3", "emu3", HP_SIZED_QWEN, {HP_FORM_PIXELS, 262144, 1048576}, BICUBIC, CLIP,
     HP_PIXELS_ONLY | HP_ALWAYS_PADS | HP_ONLY_PIL, .multiple = 8, GIVES(pixtral),
     .harmless = "do_check_aspect_ratio"},
    {"Eomt", "eomt eomt_dinov3", PLAIN, BETWEEN(640, 640), BILINEAR, IMAGENET,
     HP_SHORT_SIDE | HP_OWN_PADDING, GIVES(eomt)},
    {"Ernie4_5_VLMoe", "ernie4_5_vl_moe", HP_SIZED_QWEN, BETWEEN(3136, 4842768), BICUBIC, CLIP,
     HP_SIZE_ONLY, .patches = {14, 2, 1}, .old_name = "Ernie4_5_VL_Moe", GIVES(qwen)},
    {"Flava", "flava", PLAIN, SQUARE(224), BICUBIC, CLIP, CROPS, .crop = 224,
     .harmless = "*codebook_* input_size_patches total_mask_patches"},
    {"Gemma3", "gemma3 shieldgemma2 t5gemma2 t5gemma2_encoder", PLAIN, SQUARE(224), BILINEAR,
     &halves, LIKE(gemma3), .harmless = "pan_and_scan_*", GIVES(gemma3)},
    {"Gemma4", "gemma4 embedding_gemma2", PLAIN, {0}, BICUBIC, &unchanged, HP_NORMALIZE_OFF,
     LIKE(gemma4), GIVES(gemma4), .harmless = "default_to_square"},
    {"Gemma4Unified", "gemma4_unified", PLAIN, {0}, BICUBIC, &unchanged,
     HP_NORMALIZE_OFF | HP_NO_PIL, LIKE(gemma4_unified), GIVES(gemma4),
     .harmless = "default_to_square"},
    {"Glm46V", "glm46v", PLAIN, BETWEEN(12544, 11760000), BICUBIC, CLIP, HP_SIZE_ONLY,
     .patches = {14, 2, 2}, LIKE(glm), GIVES(qwen)},
    {"Glm4v", "glm4v", PLAIN, BETWEEN(12544, 11760000), BICUBIC, CLIP, HP_SIZE_ONLY,
     .patches = {14, 2, 2}, LIKE(glm), GIVES(qwen)},
    {"Glmga", "glmga", PLAIN, BETWEEN(12544, 11760000), BICUBIC, CLIP, HP_SIZE_ONLY, .multiple = 1,
     .patches = {14, 2, 2}, LIKE(glm), GIVES(qwen)},
    {"GlmImage", "glm_image", PLAIN, BETWEEN(3136, 1003520), BICUBIC, CLIP, .patches = {14, 2, 2},
     LIKE(glm_image), GIVES(qwen)},
    {"GLPN", "glpn", HP_SIZED_GLPN, {0}, BILINEAR, NULL, HP_NORMALIZE_OFF, .multiple = 32},
    {"GotOcr2", "got_ocr2 aya_vision internvl qianfan_ocr", PLAIN, SQUARE(384), BICUBIC, CLIP,
     .tiles = 12, LIKE(internvl), .harmless = "min_patches max_patches", GIVES(internvl)},
    {"GraniteDocling", "granite_docling", PLAIN, SQUARE(512), BICUBIC, CLIP, .tiles = 32,
     LIKE(docling), GIVES(docling), .harmless = "dense_*"},
    {"GroundingDino", "grounding-dino mm-grounding-dino", HP_SIZED_DETR, BETWEEN(800, 1333),
     BILINEAR, IMAGENET, LIKE_DETR, GIVES(detr)},
    {"HunYuanVL", "hunyuan_vl", HP_SIZED_QWEN, BETWEEN(262144, 4194304), BICUBIC, CLIP,
     HP_ALWAYS_BICUBIC | HP_ROWS_OF_PATCHES, .patches = {16, 2, 1},
     .harmless = "spatial_patch_size", GIVES(qwen)},
    {"HYV4VL", "hy_v4_vl", HP_SIZED_QWEN, BETWEEN(262144, 4194304), BICUBIC, CLIP,
     HP_ALWAYS_BICUBIC | HP_ROWS_OF_PATCHES, .patches = {16, 2, 1},
     .harmless = "spatial_patch_size", GIVES(qwen)},
    {"Idefics", "idefics", PLAIN, SQUARE(224), BICUBIC, CLIP, BASE | HP_IMAGE_SIZE,
     .harmless = "image_num_channels"},
    {"Idefics2", "idefics2", PLAIN, BETWEEN(378, 980), BILINEAR, &halves, HP_PAD_ON | HP_SHORT_SIDE,
     LIKE(idefics2), GIVES(idefics2)},
    {"Idefics3", "idefics3", PLAIN, LONG(1456), LANCZOS, &halves, HP_PAD_ON, LIKE(idefics3),
     GIVES(idefics3)},
    {"Janus", "janus", PLAIN, SQUARE(384), BICUBIC, CLIP, LIKE(janus),
     .harmless = "background_color"},
    {"Kimi_K25", "kimi_k25", PLAIN, {HP_FORM_BOX, 512, 512}, BICUBIC, &halves,
     HP_PATCHES_AS_ITEMS | HP_NO_PIL, .patches = {14, 2, 1}, LIKE(kimi), GIVES(qwen)},
    {"LayoutLMv2", "layoutlmv2 layoutxlm", PLAIN, SQUARE(224), BILINEAR, NULL,
     HP_NEVER_RESCALES | HP_NEVER_NORMALIZES | HP_BGR},
    {"LayoutLMv3", "layoutlmv3 udop", PLAIN, SQUARE(224), BILINEAR, &halves, HP_MAY_CROP},
    {"Levit", "levit", HP_SIZED_LEVIT, SHORT(224), BICUBIC, IMAGENET, LIKE_CLIP, .crop = 224},
    {"Lfm2Vl", "lfm2_vl", PLAIN, {0}, BILINEAR, &halves, HP_PAD_ON | HP_NO_PIL, LIKE(lfm2),
     GIVES(lfm2), .harmless = "size default_to_square do_resize max_num_patches"},
    {"Llama4", "llama4", PLAIN, SQUARE(336), BILINEAR, &halves, HP_IN_BF16 | HP_NO_PIL, .tiles = 16,
     LIKE(llama4), GIVES(llama4)},
    {"Llava", "llava", PLAIN, SHORT(224), BICUBIC, CLIP, CROPS | HP_SHORT_SIDE | HP_OWN_PADDING,
     .crop = 224},
    {"LlavaNext", "llava_next granite4_vision llava_next_video", PLAIN, SHORT(224), BICUBIC, CLIP,
     CROPS | HP_SHORT_SIDE, .crop = 224, LIKE(llava_next), GIVES(llava_next),
     .harmless = "aspect_ratio_setting"},
    {"LlavaOnevision", "llava_onevision", PLAIN, SQUARE(384), BICUBIC, CLIP,
     HP_MAY_CROP | HP_SHORT_SIDE, .tiles = 6, LIKE(llava_next), GIVES(onevision)},
    {"Mask2Former", "mask2former", HP_SIZED_MASKFORMER, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR | HP_ALWAYS_PADS, .multiple = 32, .harmless = "size_divisibility", GIVES(detr)},
    {"MaskFormer", "maskformer", HP_SIZED_MASKFORMER, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR | HP_ALWAYS_PADS, .multiple = 32, .harmless = "size_divisibility", GIVES(detr)},
    {"MiniMaxM3VL", "minimax_m3_vl", HP_SIZED_QWEN, BETWEEN(3136, 451584), BICUBIC, CLIP, HP_NO_PIL,
     .patches = {14, 2, 2}, GIVES(qwen)},
    {"Mllama", "mllama", PLAIN, SQUARE(224), BILINEAR, &halves, .tiles = 4, LIKE(mllama),
     GIVES(mllama)},
    {"MobileNetV1", "mobilenet_v1", PLAIN, SHORT(256), BILINEAR, &halves, LIKE_CLIP, .crop = 224},
    {"MobileNetV2", "mobilenet_v2", PLAIN, SHORT(256), BILINEAR, &halves, CROPS | HP_SHORT_SIDE,
     .crop = 224},
    {"MobileViT", "mobilevit mobilevitv2", PLAIN, SHORT(224), BICUBIC, NULL,
     CROPS | HP_SHORT_SIDE | HP_NEVER_NORMALIZES | HP_BGR | HP_BGR_IS_SETTING, .crop = 256,
     .harmless = "do_flip_channels"},
    {"OneFormer", "oneformer", PLAIN, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     HP_SHORT_SIDE | HP_ALWAYS_PADS, GIVES(oneformer)},
    {"Ovis2", "ovis2", PLAIN, SQUARE(384), BICUBIC, CLIP,
     .harmless = "min_patches max_patches use_covering_area_grid", GIVES(ovis2)},
    {"Ovis2_5", "ovis2_5", PLAIN, BETWEEN(200704, 2408448), BILINEAR, &halves, HP_SIZE_ONLY,
     .patches = {16, 2, 1}, LIKE(ovis), GIVES(qwen)},
    {"OwlViT", "owlvit", PLAIN, SQUARE(768), BICUBIC, CLIP, BASE | HP_BARE_RESCALE, .crop = 768},
    {"PaddleOCRVL", "paddleocr_vl", PLAIN, BETWEEN(147456, 2359296), BICUBIC, CLIP,
     HP_PATCHES_AS_ITEMS, .patches = {14, 2, 1}, LIKE(paddle), GIVES(qwen)},
    {"Perceiver", "perceiver", PLAIN, SQUARE(224), BICUBIC, IMAGENET, .crop = 256, LIKE(perceiver)},
    {"Phi4Multimodal", "phi4_multimodal", PLAIN, SQUARE(448), BICUBIC, &halves, HP_NO_PIL,
     .tiles = 36, LIKE(phi4), GIVES(phi4), .harmless = "default_to_square do_resize"},
    {"PI0", "pi0 pi05", PLAIN, {HP_FORM_BOX, 224, 224}, BICUBIC, &halves,
     BASE | PADS | HP_SHORT_SIDE | HP_NO_PIL, .pad = 224},
    {"Pixtral", "pixtral lighton_ocr mistral3 mistral_large4", HP_SIZED_PIXTRAL, LONG(1024),
     BICUBIC, CLIP, HP_PAD_ON, .multiple = 16, GIVES(pixtral)},
    {"PoolFormer", "poolformer", HP_SIZED_POOLFORMER, SHORT(224), BICUBIC, IMAGENET, LIKE_CLIP,
     .crop = 224, .crop_pct = 0.9},
    {"PPChart2Table", "pp_chart2table", PLAIN, SQUARE(1024), BICUBIC, CLIP, BASE},
    {"PPLCNet", "pp_lcnet", HP_SIZED_PPLCNET, SQUARE(256), BILINEAR, &reversed_imagenet,
     CROPS | HP_BGR | HP_NO_PIL, .crop = 224},
    {"PromptDepthAnything", "prompt_depth_anything", HP_SIZED_DPT, SQUARE(384), BICUBIC, &halves,
     .harmless = "prompt_scale_to_meter"},
    {"Pvt", "pvt pvt_v2", PLAIN, SQUARE(224), BICUBIC, IMAGENET, BASE},
    {"Qwen2VL", "qwen2_vl colqwen2 cosmos3_omni dots3_note exaone4_5 hyperclovax_vision_v2 "
     "lfm3_vl llava_onevision1_5 qwen2_5_omni qwen2_5_vl qwen3_5 qwen3_5_moe qwen3_omni_moe "
     "qwen3_vl qwen4 qwen4_exp qwen4_moe", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, CLIP,
     .patches = {14, 2, 2}, .old_name = "Qwen2_5_VL", LIKE(qwen), GIVES(qwen)},
    {"RfDetr", "rf_detr", HP_SIZED_DETR, BETWEEN(800, 1333), BILINEAR, IMAGENET,
     LIKE_DETR | HP_RESIZES_FLOATS | HP_NO_ANTIALIAS | HP_NO_PIL, GIVES(detr)},
    {"RTDetr", "rt_detr deimv2", HP_SIZED_DETR, SQUARE(640), BILINEAR, IMAGENET,
     HP_MAY_PAD | HP_SHORT_SIDE | HP_NORMALIZE_OFF, GIVES(detr)},
    {"Sam", "sam sam_hq", HP_SIZED_SAM, LONG(1024), BILINEAR, IMAGENET, BASE | PADS, .pad = 1024,
     GIVES(sam)},
    {"Sam2", "sam2 edgetam sam2_video", PLAIN, SQUARE(1024), BILINEAR, IMAGENET, BASE | HP_NO_PIL,
     GIVES(sam2)},
    {"Sam3", "sam3 sam3_lite_text sam3_tracker sam3_tracker_video sam3_video", PLAIN, SQUARE(1008),
     BILINEAR, &halves, BASE | HP_NO_PIL, GIVES(sam2)},
    {"Sapiens2", "sapiens2", PLAIN, FIXED(768, 1024), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_OWN_PADDING | HP_NO_PIL, .crop = 224, .harmless = "keypoint_*"},
    {"Segformer", "segformer upernet", PLAIN, SQUARE(512), BILINEAR, IMAGENET},
    {"SegGpt", "seggpt", PLAIN, SQUARE(448), BICUBIC, IMAGENET},
    {"Siglip", "siglip colpali gemma3n paligemma", PLAIN, SQUARE(224), BICUBIC, &halves,
     BASE | HP_SHORT_SIDE},
    {"Siglip2", "siglip2", PLAIN, {0}, BILINEAR, &halves, LIKE(siglip2), GIVES(siglip2),
     .harmless = "default_to_square"},
    {"SmolVLM", "smolvlm", PLAIN, LONG(1456), LANCZOS, &halves, HP_PAD_ON, LIKE(idefics3),
     GIVES(idefics3)},
    {"SuperPoint", "superpoint", PLAIN, FIXED(640, 480), BILINEAR, NULL,
     HP_SHORT_SIDE | HP_NEVER_NORMALIZES},
    {"Swin2SR", "swin2sr", PLAIN, {0}, BILINEAR, NULL, HP_NEVER_NORMALIZES, LIKE(swin2sr)},
    {"TextNet", "textnet", HP_SIZED_TEXTNET, SHORT(640), BILINEAR, IMAGENET,
     HP_MAY_CROP | HP_SHORT_SIDE, .crop = 224, .multiple = 32},
    {"Tipsv2", "tipsv2", PLAIN, SQUARE(448), BILINEAR, NULL, BASE | HP_NORMALIZE_OFF | HP_NO_PIL},
    {"Tipsv2Dpt", "tipsv2_dpt", PLAIN, SQUARE(448), BILINEAR, NULL,
     BASE | HP_NORMALIZE_OFF | HP_NO_PIL},
    {"VideoLlama3", "video_llama_3", HP_SIZED_QWEN, BETWEEN(3136, 1003520), BICUBIC, &halves,
     .patches = {14, 1, 1}, GIVES(video_llama)},
    {"VideoLlava", "video_llava", PLAIN, SHORT(224), BICUBIC, CLIP,
     CROPS | HP_ALWAYS_SHORT | HP_ONLY_PIL, .crop = 224, GIVES(video_llava)},
    {"Vilt", "vilt", HP_SIZED_VILT, SHORT(384), BICUBIC, &halves, HP_PAD_ON | HP_SHORT_SIDE,
     .multiple = 32, GIVES(detr)},
    {"ViT", "vit clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae vit_msn", PLAIN,
     SQUARE(224), BILINEAR, &halves, BASE},
    {"Yolos", "yolos", HP_SIZED_YOLOS, BETWEEN(800, 1333), BILINEAR, IMAGENET, LIKE_DETR,
     GIVES(detr)},
};
/* clang-format on */

typedef struct {
    char text[64];
} stem;

/* The name without its ending, or empty if it has none that transformers ever gave. */
static stem stem_of(const char *name)
{
    static const char *const endings[] = {"ImageProcessor", "ImageProcessorFast",
                                          "ImageProcessorPil", "FeatureExtractor"};
    stem found = {0};
    for (int i = 0; i < HP_COUNT(endings); i++) {
        const char *ending = strstr(name, endings[i]);
        if (ending && strcmp(ending, endings[i]) == 0)
            snprintf(found.text, sizeof found.text, "%.*s", (int)(ending - name), name);
    }
    return found;
}

const hp_processor_class *hp_class_named(const char *name)
{
    stem wanted = stem_of(name);
    for (int i = 0; i < HP_COUNT(classes); i++)
        if (strcmp(wanted.text, classes[i].name) == 0 ||
            hp_is_listed(wanted.text, classes[i].old_name))
            return &classes[i];
    return NULL;
}

const hp_processor_class *hp_class_of_model(const char *model_type)
{
    for (int i = 0; i < HP_COUNT(classes); i++)
        if (hp_is_listed(model_type, classes[i].model_types))
            return &classes[i];
    return NULL;
}
