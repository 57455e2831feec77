// Threads may not index push constants differently, so each reads all the elements.
struct Push { float gains[2]; };
[[vk::push_constant]] Push push;
RWStructuredBuffer<float> data;

[numthreads(2, 1, 1)]
void main(uint t: SV_DispatchThreadID) { data[t] = push.gains[t]; }

/* Pass: push constant selection
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: &uniform [f32; 2] = access @push, 0u
  %5: &uniform f32 = access %4, %2
  %6: f32 = load %5
  store %3, %6
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: bool = eq %2, 1u
  %5: &uniform [f32; 2] = access @push, 0u
  %6: &uniform f32 = access %5, 1u
  %7: f32 = load %6
  %8: &uniform f32 = access %5, 0u
  %9: f32 = load %8
  %10: f32 = select %4, %7, %9
  store %3, %10
}
*/
