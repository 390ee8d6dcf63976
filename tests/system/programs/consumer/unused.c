/* Links only if it is dropped. */
void defined_nowhere(void);
void unused(void) { defined_nowhere(); }
