[Differentiable] public float cube(float x) { return x * x * x; }
