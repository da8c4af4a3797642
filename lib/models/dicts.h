/* The dicts of the classes that return more than one stack of pixel_values. */
#ifndef HP_MODELS_DICTS_H
#define HP_MODELS_DICTS_H

#include "models/keys.h"

/* Each is named after the best known class with it. */
extern const hp_dict hp_aria_dict, hp_detr_dict, hp_docling_dict, hp_eomt_dict, hp_gemma3_dict,
    hp_gemma4_dict, hp_idefics2_dict, hp_idefics3_dict, hp_internvl_dict, hp_lfm2_dict,
    hp_llama4_dict, hp_llava_next_dict, hp_mllama_dict, hp_oneformer_dict, hp_onevision_dict,
    hp_ovis2_dict, hp_phi4_dict, hp_pixtral_dict, hp_qwen_dict, hp_sam_dict, hp_sam2_dict,
    hp_siglip2_dict, hp_video_llama_dict, hp_video_llava_dict;

#endif
