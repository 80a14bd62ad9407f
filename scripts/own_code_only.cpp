// A plugin for clang-tidy, which scripts/lint builds. clang-tidy would compile and check every
// function of the system's headers, and then discard what it found there. That is most of its time.
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/Sema.h>

namespace {

class Narrower : public clang::ASTConsumer {
 public:
  explicit Narrower(clang::CompilerInstance& compiler) : compiler_(compiler) {}

 private:
  bool is_foreign(const clang::Decl* declaration) const {
    return compiler_.getSourceManager().isInSystemHeader(declaration->getLocation());
  }

  bool shouldSkipFunctionBody(clang::Decl* function) override { return is_foreign(function); }

  // Called after each declaration and each instantiation, before those that it needs are made.
  bool HandleTopLevelDecl(clang::DeclGroupRef) override {
    clang::Sema& sema = compiler_.getSema();
    llvm::erase_if(sema.PendingInstantiations,
                   [this](const auto& pending) { return is_foreign(pending.first); });
    sema.UndefinedButUsed.clear();
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
      if (!is_foreign(declaration)) own.push_back(declaration);
    }
    context.setTraversalScope(own);
  }

  clang::CompilerInstance& compiler_;
};

class OwnCodeOnly : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Narrower>(compiler);
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<OwnCodeOnly> registered("own-code-only", "");

}  // namespace
