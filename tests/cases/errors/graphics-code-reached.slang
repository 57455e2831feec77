// Code for another stage is refused where an entry point reaches it.
float edge(float x) { return fwidth(x); }
void cut(float x) { if (x < 0) discard; } //! error fragment shaders

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain(uint id : SV_GroupIndex) { cut(id - 0.5); }
