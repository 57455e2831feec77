// A zero tangent stays zero where the slope of the logarithm is infinite.
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x) { return log(x); }

[numthreads(1, 1, 1)]
void main() { data[0] = fwd_diff(f)(diffPair(data[1], data[2])).d; }

/* Pass: zero-safe multiplication
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 0u
  %7: f32 = div 1.0, %3
  %8: f32 = scale %5, %7
  store %6, %8
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 0u
  %7: bool = ne %5, 0.0
  %8: f32 = div 1.0, %3
  %9: f32 = select %7, %8, 0.0
  %10: f32 = mul #1 %5, %9
  store %6, %10
}
*/
