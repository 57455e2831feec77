// Vulkan has no variable for a buffer, so the choice becomes a number.
RWStructuredBuffer<float> even, odd;

[numthreads(2, 1, 1)]
void main(uint t: SV_DispatchThreadID) { (t == 0 ? even : odd)[0] = 1; }

/* Pass: resource selection
Before {
  %0: u32 = dispatch_thread_id 0u
  %1: bool = eq %0, 0u
  %2: structured_buffer<f32, rw, dim1> = load @even
  %3: structured_buffer<f32, rw, dim1> = load @odd
  %4: structured_buffer<f32, rw, dim1> = select %1, %2, %3
  %5: &storage [f32; 0] = contents %4
  %6: &storage f32 = access %5, 0u
  store %6, 1.0
}
After {
  %0: u32 = dispatch_thread_id 0u
  %1: bool = eq %0, 0u
  %2: u32 = select %1, 0u, 1u
  %3: bool = lt %2, 1u
  if %3 {
    %4: structured_buffer<f32, rw, dim1> = load @even
    %5: &storage [f32; 0] = contents %4
    %6: &storage f32 = access %5, 0u
    store %6, 1.0
  } else {
    %7: structured_buffer<f32, rw, dim1> = load @odd
    %8: &storage [f32; 0] = contents %7
    %9: &storage f32 = access %8, 0u
    store %9, 1.0
  }
}
*/
