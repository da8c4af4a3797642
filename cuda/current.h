/* Gives a caller's thread back the device that was current in it. cudaSetDevice would not do: for a
 * thread that had none, it would start CUDA on GPU 0 and take much of that GPU's memory. */
#ifndef HP_CUDA_CURRENT_H
#define HP_CUDA_CURRENT_H

void *hp_current_save(void);
void hp_current_restore(void *saved);

#endif
