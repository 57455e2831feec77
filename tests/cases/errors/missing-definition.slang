// What is only declared cannot be used.
float promised(float x);
void f() { promised(1); } //! error has no body

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { f(); }
