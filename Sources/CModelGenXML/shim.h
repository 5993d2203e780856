// libxml2's headers would bring in the system's ICU, whose declarations clash with those of Foundation's own copy.
// The macro only adds fields at the end of the encoding handler, which libxml2 alone allocates and reads.
#include <libxml/xmlversion.h>
#undef LIBXML_ICU_ENABLED

#include <libxml/parser.h>
#include <libxml/SAX2.h>
