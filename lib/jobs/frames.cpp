#include "jobs/frames.h"

#include <algorithm>

#include "frame/frame_file.h"

namespace lensref {
namespace {

void Dump(const Path& folder, const ChainResult& result) {
  for (const BufferInfo& buffer : result.buffers) {
    std::vector<std::string> names;
    for (int plane = 0; plane < buffer.shape.planes(); ++plane) {
      const int channels = buffer.shape.channels;
      const std::string slice = plane < channels ? "" : fmt::format("slice{}.", plane / channels);
      names.push_back(slice + (channels == 1 ? 'Y' : "RGBA"[plane % channels]));
    }
    const Rect window{0, 0, buffer.shape.width, buffer.shape.height};
    ImageFile file{.data_window = window, .display_window = window};
    file.Add(names, buffer.content, buffer.storage.uint ? SampleType::kUint32 : SampleType::kFloat);
    WriteImageFile(file, folder / fmt::format("{}-{}-{}.exr", buffer.pass + 1,
                                              result.passes[buffer.pass].name, buffer.name));
  }
}

}  // namespace

void FramesReport::AddPasses(const std::vector<PassReport>& frame_passes) {
  passes.resize(std::max(passes.size(), frame_passes.size()));
  for (size_t i = 0; i < frame_passes.size(); ++i) {
    const PassReport& added = frame_passes[i];
    PassReport& total = passes[i];
    total.name = added.name;
    total.seconds += added.seconds;
    total.bytes += added.bytes;
    total.radius = std::max(total.radius, added.radius);
    total.truncation = {std::max(total.truncation.share, added.truncation.share),
                        std::max(total.truncation.largest, added.truncation.largest)};
    for (const StageReport& stage : added.stages) {
      const auto known = std::ranges::find(total.stages, stage.name, &StageReport::name);
      if (known == total.stages.end()) {
        total.stages.push_back(stage);
      } else {
        known->seconds += stage.seconds;
      }
    }
  }
}

void FramesReport::AddNote(const std::string& note) {
  if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
}

void CheckOutput(const FramesJob& job, const FrameRange& frames) {
  if (frames.count() > 1 && !IsPattern(job.output)) {
    FailAt({job.output.string()},
           "a sequence needs #### in the output's name, for the frame number");
  }
  CheckWritable(FramePath(job.output, frames.first), job.writing);
}

void FinishFrame(const FramesJob& job, const Frame& frame, Chain& chain, Executor& executor,
                 FramesReport& report) {
  const Stopwatch running;
  const ChainResult result = chain.Run(frame, executor, !job.dump.empty());
  report.seconds.passes += running.Seconds();
  report.AddPasses(result.passes);
  if (result.frame.provenance.history_reset) report.history_resets.push_back(frame.info.number);

  const Stopwatch writing;
  if (!job.dump.empty())
    Dump(IsPattern(job.output) ? job.dump / FramePath("####", frame.info.number) : job.dump,
         result);
  report.outputs.push_back(FramePath(job.output, frame.info.number));
  WriteFrame(result.frame, report.outputs.back(), job.writing);
  report.seconds.write += writing.Seconds();
}

}  // namespace lensref
