/* The secure context: protected GPU memory, reached only through an attested, sealed channel.
 * casemate.h has the conventions. Every call here returns when it is done. */
#ifndef CASEMATE_CONTEXT_H_
#define CASEMATE_CONTEXT_H_

#include <stddef.h>
#include <stdint.h>

#include "casemate/gpu.h"
#include "casemate/status.h"

typedef struct casemate_context casemate_context;

/* An address in one context. It is no pointer, on the host or in plain GPU memory. Add an offset
 * to it to reach part of an allocation. */
typedef uint64_t casemate_address;

/* Creates a context on this process's software device for the GPU, and attests it against the
 * identity in CASEMATE_HOME, which is made on first use. */
CASEMATE_API casemate_status casemate_context_create(casemate_gpu* gpu, casemate_context** context);

/* Frees and scrubs all of the context's memory. Later calls give CASEMATE_CONTEXT_CLOSED, as they
 * do after CASEMATE_TAMPERED. Closing twice is harmless. */
CASEMATE_API casemate_status casemate_context_close(casemate_context* context);

/* Closes the context if it is open, reporting nothing, and ends the handle. */
CASEMATE_API void casemate_context_destroy(casemate_context* context);

/* New memory is zero. The size is one byte or more. */
CASEMATE_API casemate_status casemate_malloc(casemate_context* context, size_t size,
                                             casemate_address* address);
CASEMATE_API casemate_status casemate_free(casemate_context* context, casemate_address address);

/* The range lies inside one allocation. */
CASEMATE_API casemate_status casemate_memcpy_htod(casemate_context* context, casemate_address to,
                                                  const void* from, size_t size);
CASEMATE_API casemate_status casemate_memcpy_dtoh(casemate_context* context, void* to,
                                                  casemate_address from, size_t size);

#endif
