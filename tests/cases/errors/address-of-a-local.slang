// Only memory has addresses.
void use(float* pointer) {}
void f() { float x; use(&x); } //! error has an address

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { f(); }
